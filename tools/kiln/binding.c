#include "tools/kiln/binding.h"

#include "base/common.h"
#include "tools/kiln/value.h"

#include <string.h>

static bool field_is_written(const kiln_field *field)
{
    return field->role == KILN_ROLE_OUT || field->role == KILN_ROLE_INOUT;
}

bool binding_has_buffer(const struct binding *binding)
{
    return field_is_buffer(binding->field) && binding->input.data;
}

bool binding_is_written(const struct binding *binding)
{
    return field_is_written(binding->field) && binding->input.data;
}

void fields_describe(const kiln_field_list *fields, struct text *out)
{
    for (size_t i = 0; i < fields->count; i++) {
        const kiln_field *field = &fields->fields[i];
        text_format(out, "%s%s%s %s%s", i ? ", " : "", field->role == KILN_ROLE_IN ? "const " : "",
                    field->type->name, field_is_buffer(field) ? "*" : "", field->name);
        if (field->role == KILN_ROLE_TABLE)
            text_format(out, "[%jd]", (intmax_t)field->limit);
    }
}

static void describe_unknown_name(const struct bindings *bindings, const char *name)
{
    struct text lists[2] = {0};
    for (size_t i = 0; i < bindings->count; i++)
        if (!bindings_is_variable(bindings, i))
            text_add_item(&lists[i >= bindings->argument_count], bindings->items[i].field->name);
    const char *other = bindings->layout->is_cuda ? "variable" : "parameter";
    for (size_t i = 0; i < bindings->layout->variables.count; i++)
        text_add_item(&lists[1], bindings->layout->variables.fields[i].name);
    error_describe("%s has no %s%s `%.*s`%s%s\n  %ss: %s", bindings->kernel,
                   lists[0].data ? "argument or " : "", other, (int)strcspn(name, "="), name,
                   lists[0].data ? "\n  arguments: " : "", text_string(&lists[0]), other,
                   lists[1].data ? lists[1].data : "none");
    text_free(&lists[0]);
    text_free(&lists[1]);
}

static bool is_named(const kiln_field *field, const char *name)
{
    const size_t length = strcspn(name, "=");
    return strncmp(field->name, name, length) == 0 && !field->name[length];
}

static kiln_status find(struct bindings *bindings, const char *name, struct binding **out)
{
    *out = NULL;
    for (size_t i = 0; i < bindings->count; i++) {
        if (!is_named(bindings->items[i].field, name))
            continue;
        if (*out)
            return FAIL(KILN_ERR_INVALID,
                        "`%s` is both an argument of %s and a parameter: rename one in the source",
                        (*out)->field->name, bindings->kernel);
        *out = &bindings->items[i];
    }
    if (!*out)
        describe_unknown_name(bindings, name);
    return *out ? KILN_OK : KILN_ERR_NOT_FOUND;
}

static kiln_status assign(struct bindings *bindings, const char *assignment)
{
    struct binding *binding = NULL;
    TRY(find(bindings, assignment, &binding));
    const char *name = binding->field->name, *text = strchr(assignment, '=') + 1;
    if (binding->text)
        return FAIL(KILN_ERR_INVALID, "`%s` is given twice: as %s and as %s", name, binding->text,
                    text);
    if (!*text)
        return FAIL(KILN_ERR_INVALID, "%s= has no value after the =", name);
    binding->text = text;
    return KILN_OK;
}

static kiln_status check_shown(struct bindings *bindings, const struct words *names,
                               const char *verb)
{
    for (size_t i = 0; i < names->count; i++) {
        struct binding *binding = NULL;
        TRY(find(bindings, names->items[i], &binding));
        const char *name = binding->field->name;
        if (bindings_is_variable(bindings, (size_t)(binding - bindings->items)))
            continue;
        if (!binding->text && field_is_written(binding->field))
            return FAIL(KILN_ERR_INVALID,
                        "cannot %s `%s`: only you know its size. Add %s=zeros:SHAPE, such as "
                        "%s=zeros:1000 or %s=zeros:1024x1024",
                        verb, name, name, name, name);
        if (!binding->text || strcmp(binding->text, "null") == 0)
            return FAIL(KILN_ERR_INVALID, "cannot %s `%s`: it is %s", verb, name,
                        binding->text ? "null" : "given no value");
    }
    return KILN_OK;
}

static kiln_status check_complete(const struct bindings *bindings, const kiln_signature *kernel)
{
    struct text missing = {0}, signature = {0};
    for (size_t i = 0; i < bindings->argument_count; i++) {
        const kiln_field *field = bindings->items[i].field;
        if (!bindings->items[i].text)
            text_format(&missing, " %s=%s", field->name,
                        field->role == KILN_ROLE_OUT ? "zeros:SHAPE"
                        : field_is_buffer(field) || field->type->kind == KILN_TYPE_STRUCT
                            ? "FILE.npy"
                            : "NUMBER");
    }
    if (!missing.data && !missing.failed)
        return KILN_OK;
    fields_describe(&kernel->arguments, &signature);
    error_describe("%s(%s) is missing arguments: add%s", kernel->name, text_string(&signature),
                   text_string(&missing));
    text_free(&missing);
    text_free(&signature);
    return KILN_ERR_INVALID;
}

static bool names_parameter(const struct bindings *bindings, const char *name)
{
    for (size_t i = 0; i < bindings->layout->params.count; i++)
        if (is_named(&bindings->layout->params.fields[i], name))
            return true;
    return false;
}

/* An argument or a parameter hides a variable of its name. */
static kiln_status add_variables(struct bindings *bindings, const char *const *names)
{
    const kiln_field_list *variables = &bindings->layout->variables;
    for (; names && *names; names++) {
        if (names_parameter(bindings, *names))
            continue;
        for (size_t i = 0; i < variables->count && !bindings_find(bindings, *names); i++) {
            if (bindings->count == COUNT_OF(bindings->items))
                return FAIL(KILN_ERR_INVALID, "a command names at most %zu arguments and variables",
                            COUNT_OF(bindings->items));
            if (is_named(&variables->fields[i], *names))
                bindings->items[bindings->count++].field = &variables->fields[i];
        }
    }
    return KILN_OK;
}

static kiln_status mark_baked(struct bindings *bindings, const struct words *names)
{
    for (size_t i = 0; i < names->count; i++) {
        struct binding *binding = NULL;
        TRY(find(bindings, names->items[i], &binding));
        if (!bindings->layout->is_cuda || binding->field->role != KILN_ROLE_VAL)
            return FAIL(KILN_ERR_INVALID,
                        "cannot bake `%s`: --bake takes the by-value arguments of a CUDA kernel",
                        binding->field->name);
        binding->is_baked = true;
    }
    for (size_t i = bindings->held_count; i < bindings->count; i++)
        bindings->items[i].is_baked = bindings->items[i].text;
    return KILN_OK;
}

kiln_status bindings_read(struct bindings *bindings, const kiln_declarations *layout,
                          const kiln_signature *kernel, const char *const *assignments,
                          const struct request *request)
{
    bindings->kernel = kernel->name;
    bindings->layout = layout;
    bindings->argument_count = kernel->arguments.count;
    for (size_t i = 0; i < kernel->arguments.count; i++)
        bindings->items[bindings->count++].field = &kernel->arguments.fields[i];
    TRY(add_variables(bindings, assignments));
    TRY(add_variables(bindings, request->saves.items));
    TRY(add_variables(bindings, request->prints.items));
    bindings->held_count = bindings->count;
    for (size_t i = 0; i < layout->params.count; i++)
        bindings->items[bindings->count++].field = &layout->params.fields[i];

    for (; *assignments; assignments++)
        TRY(assign(bindings, *assignments));
    TRY(check_shown(bindings, &request->saves, "save"));
    TRY(check_shown(bindings, &request->prints, "print"));
    TRY(check_complete(bindings, kernel));
    TRY(mark_baked(bindings, &request->bakes));

    for (size_t i = 0; i < bindings->count; i++) {
        struct binding *binding = &bindings->items[i];
        const kiln_status status =
            bindings_is_variable(bindings, i)
                ? value_read_variable(binding->field, binding->text, &binding->input)
            : binding->text ? value_read(binding->field, binding->text, &binding->input)
                            : KILN_OK;
        if (status != KILN_OK)
            return FAIL(status, "%s=%.200s: %s", binding->field->name, binding->text,
                        kiln_last_error());
    }
    return KILN_OK;
}

void bindings_free(struct bindings *bindings)
{
    for (size_t i = 0; i < bindings->count; i++) {
        array_free(&bindings->items[i].input);
        array_free(&bindings->items[i].result);
    }
}

size_t bindings_as_params(const struct bindings *bindings, kiln_param params[LAYOUT_MAX_ARGUMENTS])
{
    size_t count = 0;
    for (size_t i = 0; i < bindings->count; i++) {
        const struct binding *binding = &bindings->items[i];
        if (binding->is_baked)
            params[count++] =
                (kiln_param){binding->field->name, value_as_arg(binding->field, &binding->input)};
    }
    return count;
}

const struct binding *bindings_find(const struct bindings *bindings, const char *name)
{
    for (size_t i = 0; i < bindings->count; i++)
        if (is_named(bindings->items[i].field, name))
            return &bindings->items[i];
    return NULL;
}

const struct array *bindings_final(const struct bindings *bindings, const char *name)
{
    const struct binding *binding = bindings_find(bindings, name);
    return binding_is_written(binding) ? &binding->result : &binding->input;
}
