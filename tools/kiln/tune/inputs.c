#include "tools/kiln/tune/inputs.h"

#include "base/common.h"
#include "tools/kiln/library.h"
#include "tools/kiln/scoped.h"
#include "tools/kiln/value.h"

#include <stdlib.h>

#define SAME "same:"

/* Moves on to the next argument that is no axis, and has no value by its name. */
static kiln_status find_unnamed(const struct space *space, const kiln_signature *kernel,
                                size_t *index)
{
    for (; *index < kernel->arguments.count; ++*index) {
        const char *name = kernel->arguments.fields[*index].name;
        if (!space_find_axis(space, name, strlen(name)) && !request_value_of(space->request, name))
            return KILN_OK;
    }
    return FAIL(KILN_ERR_INVALID, "%s is given more values than it has arguments, axes aside",
                kernel->name);
}

/* Each operand as NAME=VALUE. */
static kiln_status name_operands(const struct space *space, const kiln_signature *kernel,
                                 struct words *out)
{
    const struct words *operands = &space->request->operands;
    for (size_t i = 2, next = 0; i < operands->count; i++) {
        const char *operand = operands->items[i];
        if (*operand == '=')
            TRY(find_unnamed(space, kernel, &next));
        TRY(words_add(out, *operand == '=' ? kernel->arguments.fields[next++].name : "", operand,
                      ""));
    }
    return KILN_OK;
}

/* The index of the buffer whose name ends at any "=", or the number of arguments. */
static size_t find_buffer(const kiln_field_list *arguments, const char *name)
{
    const size_t length = strcspn(name, "=");
    size_t i = 0;
    while (i < arguments->count && !(field_is_buffer(&arguments->fields[i]) &&
                                     strlen(arguments->fields[i].name) == length &&
                                     starts_with(name, arguments->fields[i].name)))
        i++;
    return i;
}

/* For y=same:x it notes the owner, and adds y with x's VALUE. */
static kiln_status add_same(struct space *space, const kiln_field_list *arguments,
                            const struct words *named, const char *operand)
{
    const char *word = strchr(operand, '=') + 1 + strlen(SAME);
    const size_t index = find_buffer(arguments, operand), place = strtoul(word, NULL, 10);
    for (size_t i = 0; i < named->count && index < arguments->count; i++) {
        const size_t owner = find_buffer(arguments, named->items[i]);
        const char *value = strchr(named->items[i], '=');
        if (owner == arguments->count || !value || starts_with(value + 1, SAME) ||
            (place != i + 1 && owner != find_buffer(arguments, word)))
            continue;
        space->owners[index] = owner;
        return words_add(&space->assignments, arguments->fields[index].name, value, "");
    }
    return FAIL(KILN_ERR_INVALID,
                "%s: both must be buffers, and the second have a value of its own", operand);
}

/* Two buffers with one VALUE need not have the same contents: random: goes by the name. */
static kiln_status copy_from_owners(struct space *space)
{
    struct binding *items = space->job.bindings.items;
    for (size_t i = 0; i < space->job.bindings.argument_count; i++) {
        const struct binding *owner = &items[space->owners[i]];
        if (owner->input.bytes != items[i].input.bytes)
            return FAIL(KILN_ERR_INVALID, "`%s` and `%s` differ in size, so cannot share a buffer",
                        owner->field->name, items[i].field->name);
        if (owner != &items[i] && owner->input.data)
            memcpy(items[i].input.data, owner->input.data, owner->input.bytes);
    }
    return KILN_OK;
}

/* The operands, with each axis's default in place of its own. */
static kiln_status list_assignments(struct space *space, const kiln_signature *kernel)
{
    struct request *request = space->request;
    struct words *out = &space->assignments;
    SCOPED(words) named = {0};
    TRY(name_operands(space, kernel, &named));
    for (size_t i = 0; i < COUNT_OF(space->owners); i++)
        space->owners[i] = i;
    for (size_t i = 0; i < named.count; i++) {
        const char *operand = named.items[i];
        const size_t length = strcspn(operand, "=");
        if (starts_with(operand + length, "=" SAME))
            TRY(add_same(space, &kernel->arguments, &named, operand));
        else if (!space_find_axis(space, operand, length))
            TRY(words_add(out, operand, "", ""));
    }
    FOR_AXES(axis, space) {
        struct digits room;
        if (axis->kind == AXIS_PARAMETER || axis->kind == AXIS_ARGUMENT)
            TRY(words_add(out, axis->name, "=", axis_value(axis, axis->usual, &room)));
        if (axis->kind == AXIS_PARAMETER && space->is_cuda)
            TRY(words_add(&request->bakes, axis->name, "", ""));
    }
    return KILN_OK;
}

/* Every variable that a kernel may write is an output, so it is bound as if --print named it. */
kiln_status inputs_read(struct space *space, const kiln_signature *kernel)
{
    static const char *const none[] = {NULL};
    const kiln_declarations *layout = NULL;
    SCOPED(words) shown = {0};
    TRY(kiln_program_declarations(space->job.program, &layout));
    space->is_cuda = layout->is_cuda;
    TRY(list_assignments(space, kernel));
    TRY(words_add_all(&shown, &space->request->prints));
    for (const kiln_field *field = layout->variables.fields;
         field < layout->variables.fields + layout->variables.count; field++)
        if (field->role == KILN_ROLE_INOUT && !field_named(&kernel->arguments, field->name))
            TRY(words_add(&shown, field->name, "", ""));
    struct request request = *space->request;
    request.prints = shown;
    TRY(bindings_read(&space->job.bindings, layout, kernel,
                      space->assignments.items ? space->assignments.items : none, &request));
    TRY(copy_from_owners(space));
    const char *library = space->job.library = request_library_name(&request);
    return library ? library_check_lengths(library, &space->job.bindings, layout->defaults)
                   : KILN_OK;
}
