#include "tools/kiln/tune/setting.h"

#include "base/common.h"
#include "base/document.h"
#include "base/formula.h"
#include "tools/kiln/scoped.h"
#include "tools/kiln/value.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct setting space_default(const struct space *space)
{
    struct setting setting = {0};
    for (size_t i = 0; i < space->axis_count; i++)
        setting.at[i] = space->axes[i].usual;
    return setting;
}

double space_size(const struct space *space)
{
    double size = 1;
    for (size_t i = 0; i < space->axis_count; i++)
        size *= space->axes[i].count;
    return size;
}

static bool is_spelled(const char *text, const char *name, size_t length)
{
    return strncmp(text, name, length) == 0 && (!text[length] || text[length] == '=');
}

const struct axis *space_find_axis(const struct space *space, const char *name, size_t length)
{
    for (size_t i = 0; i < space->axis_count; i++)
        if (is_spelled(space->axes[i].name, name, length))
            return &space->axes[i];
    return NULL;
}

const char *space_find_define(const struct space *space, const char *name, size_t length)
{
    for (size_t i = space->options.count; i-- > 0;) {
        const char *option = space->options.items[i];
        if (starts_with(option, "define=") && is_spelled(option + strlen("define="), name, length))
            return option + strlen("define=") + length + 1;
    }
    return NULL;
}

static const char *value_on(const struct space *space, const struct setting *setting,
                            const struct axis *axis, struct digits *room)
{
    return axis_value(axis, setting->at[axis - space->axes], room);
}

/* ---- Formulas ---- */

struct scope {
    const struct space *space;
    const struct setting *setting;
    bool is_for_block;
};

static kiln_status find_block_size(const struct scope *scope, char axis, int64_t *value)
{
    kiln_dim3 block;
    if (scope->is_for_block)
        return FAIL(KILN_ERR_COMPILE, "a block cannot depend on itself");
    TRY(setting_block(scope->space, scope->setting, &block));
    if (block.x == 0)
        return FAIL(KILN_ERR_COMPILE, "the block is not known: give --block");
    *value = axis == 'x'   ? block.x
             : axis == 'y' ? block.y
             : axis == 'z' ? block.z
                           : (uint32_t)kiln_grid_dims(block, block, 0).threads;
    return KILN_OK;
}

static bool find_argument(const struct bindings *bindings, const char *name, size_t length,
                          long double *out)
{
    for (size_t i = 0; i < bindings->count; i++) {
        const struct binding *binding = &bindings->items[i];
        const kiln_field *field = binding->field;
        if (!is_spelled(field->name, name, length) || field->role < KILN_ROLE_VAL ||
            field->role == KILN_ROLE_TABLE || field->type->kind < KILN_TYPE_BOOL ||
            field->type->kind > KILN_TYPE_UNSIGNED)
            continue;
        *out =
            element_load(element_of_type(field->type),
                         binding->text ? binding->input.data
                                       : (const char *)bindings->layout->defaults + field->offset);
        return true;
    }
    return false;
}

static kiln_status find_name(void *context, const char *name, size_t length, int64_t *value)
{
    const struct scope *scope = context;
    const struct axis *axis = space_find_axis(scope->space, name, length);
    struct digits room;
    long double number = NAN;
    const char *text = axis ? value_on(scope->space, scope->setting, axis, &room)
                            : space_find_define(scope->space, name, length);
    if (text && (!axis || axis->kind != AXIS_BLOCK))
        axis_read_number(text, &number);
    else if (length == strlen("block.x") && starts_with(name, "block.") &&
             strchr("xyz", name[length - 1]))
        return find_block_size(scope, name[length - 1], value);
    else if (!find_argument(&scope->space->job.bindings, name, length, &number))
        return is_spelled("block", name, length)
                   ? find_block_size(scope, 0, value)
                   : FAIL(KILN_ERR_COMPILE,
                          "`%.*s` is no axis, -D, or integer argument or parameter", (int)length,
                          name);
    if (number != floorl(number) || fabsl(number) > INT64_MAX)
        return FAIL(KILN_ERR_COMPILE, "`%.*s` is not a whole number", (int)length, name);
    *value = (int64_t)number;
    return KILN_OK;
}

kiln_status setting_evaluate(const struct space *space, const struct setting *setting,
                             enum formula_id id, int64_t values[3])
{
    static const char *const flags[] = {"block", "grid", "items", "shared", "where"};
    struct scope scope = {space, setting, id == FORMULA_BLOCK};
    const char *formula = space->formulas[id].data;
    values[0] = values[1] = values[2] = 1;
    const kiln_status status =
        formula ? formula_evaluate(formula, (struct formula_names){find_name, &scope}, values,
                                   id <= FORMULA_GRID ? 3 : 1)
                : KILN_OK;
    return status == KILN_OK ? status
                             : FAIL(status, "--%s %s: %s", flags[id], formula, kiln_last_error());
}

static kiln_status to_sizes(const char *what, const int64_t sizes[3], kiln_dim3 *out)
{
    for (size_t i = 0; i < 3; i++)
        if (sizes[i] < 1 || sizes[i] > INT32_MAX)
            return FAIL(KILN_ERR_INVALID, "a %s cannot have the size %jd", what,
                        (intmax_t)sizes[i]);
    *out = (kiln_dim3){(uint32_t)sizes[0], (uint32_t)sizes[1], (uint32_t)sizes[2]};
    return KILN_OK;
}

kiln_status setting_block(const struct space *space, const struct setting *setting, kiln_dim3 *out)
{
    int64_t sizes[3];
    bool is_given = space->formulas[FORMULA_BLOCK].data;
    TRY(setting_evaluate(space, setting, FORMULA_BLOCK, sizes));
    for (const struct axis *axis = space->axes; axis < space->axes + space->axis_count; axis++) {
        struct digits room;
        const char *value = axis->kind == AXIS_BLOCK ? value_on(space, setting, axis, &room) : NULL;
        const char *member = strchr(axis->name, '.');
        for (size_t i = member ? (size_t)(member[1] - 'x') : 0; value && i < 3; i++) {
            char *end = NULL;
            sizes[i] = *value ? strtoll(value, &end, 10) : 1;
            value = member ? NULL : end ? end + (*end == 'x') : value;
            is_given = true;
        }
    }
    *out = (kiln_dim3){0};
    return is_given ? to_sizes("block", sizes, out) : KILN_OK;
}

bool setting_is_listed(const struct space *space, const struct setting *setting)
{
    for (size_t i = 0; i < space->axis_count; i++)
        if (setting->at[i] >= space->axes[i].count)
            return false;
    return true;
}

bool setting_is_allowed(const struct space *space, const struct setting *setting)
{
    int64_t holds[3];
    return setting_evaluate(space, setting, FORMULA_WHERE, holds) == KILN_OK && holds[0];
}

/* ---- In words ---- */

void setting_describe(const struct space *space, const struct setting *setting, struct text *out)
{
    for (size_t i = 0; i < space->axis_count; i++) {
        struct digits room;
        const char *value = axis_value(&space->axes[i], setting->at[i], &room);
        text_format(out, "%s%s%s%s", i ? " " : "", space->axes[i].name, value ? "=" : " unset",
                    value ? value : "");
    }
}

/* A define such as 010 or 1.0 means more than its number. */
static json_t *value_to_json(const struct axis *axis, const char *value)
{
    long double number = NAN;
    const bool is_number = axis->kind == AXIS_PARAMETER || axis->kind == AXIS_ARGUMENT;
    if (!value || !is_number || !axis_read_number(value, &number)) {
        json_t *parsed = value ? json_loads(value, JSON_DECODE_ANY, NULL) : NULL;
        if (json_is_number(parsed))
            return parsed;
        json_decref(parsed);
        return document_string(value);
    }
    return number == floorl(number) && fabsl(number) <= INT64_MAX &&
                   (number != 0 || !signbit(number))
               ? json_integer((json_int_t)number)
               : json_real((double)number);
}

json_t *setting_to_json(const struct space *space, const struct setting *setting, unsigned kinds)
{
    json_t *object = json_object();
    for (const struct axis *axis = space->axes; axis < space->axes + space->axis_count; axis++) {
        struct digits room;
        if (kinds >> axis->kind & 1)
            document_set(&object, axis->name,
                         value_to_json(axis, value_on(space, setting, axis, &room)));
    }
    return object;
}

void setting_name_kernel(const struct space *space, const struct setting *setting, struct text *out)
{
    const char *name = space->request->operands.items[1];
    for (size_t length = strcspn(name, "<"); *name; length = MAX(identifier_length(name), 1)) {
        struct digits room;
        const struct axis *axis = out->length > 0 ? space_find_axis(space, name, length) : NULL;
        if (axis && axis->kind == AXIS_TEMPLATE)
            text_add(out, value_on(space, setting, axis, &room));
        else
            text_append(out, name, length);
        name += length;
    }
}

/* ---- Building ---- */

kiln_status setting_open_program(const struct space *space, const struct setting *setting,
                                 kiln_device *device, kiln_program **out)
{
    SCOPED(request) request = {0};
    TRY(words_add(&request.operands, space->request->operands.items[0], "", ""));
    TRY(words_add_all(&request.program_options, &space->options));
    for (const struct axis *axis = space->axes; axis < space->axes + space->axis_count; axis++) {
        struct digits room;
        SCOPED(text) start = {0};
        const char *value = value_on(space, setting, axis, &room);
        text_format(&start, "define=%s=", axis->name);
        TRY(text_check(&start));
        if (axis->kind == AXIS_DEFINE && value)
            TRY(words_add(&request.program_options, start.data, value, ""));
    }
    /* In the dialect it is among the bounds, as it will be where a tuned file is applied. */
    kiln_dim3 block = {0};
    struct digits threads;
    if (space->job.bindings.layout && !space->is_cuda)
        TRY(setting_block(space, setting, &block));
    snprintf(threads.text, sizeof threads.text, "%d", kiln_grid_dims(block, block, 0).threads);
    request.values[FLAG_BLOCK_SIZE] = block.x > 0 ? threads.text : NULL;
    return request_program(&request, device, out);
}

static kiln_status find_grid(const struct space *space, const struct setting *setting,
                             kiln_grid *out)
{
    kiln_dim3 blocks, threads;
    int64_t sizes[3], items[3], shared[3] = {0};
    TRY(setting_block(space, setting, &threads));
    TRY(setting_evaluate(space, setting, FORMULA_GRID, sizes));
    TRY(to_sizes("grid", sizes, &blocks));
    TRY(setting_evaluate(space, setting, FORMULA_ITEMS, items));
    if (space->formulas[FORMULA_SHARED].data)
        TRY(setting_evaluate(space, setting, FORMULA_SHARED, shared));
    *out = kiln_grid_dims(blocks, threads, (size_t)shared[0]);
    if (!space->is_cuda)
        *out = space->formulas[FORMULA_GRID].data    ? kiln_grid_blocks(out->blocks)
               : space->formulas[FORMULA_ITEMS].data ? kiln_grid_items(items[0])
                                                     : kiln_grid_auto();
    return KILN_OK;
}

/* A pointer to float4s may stand for one to floats. */
static bool takes_the_same(const kiln_field *usual, const kiln_field *other)
{
    const kiln_type *types[] = {usual->type, other->type};
    for (size_t i = 0; i < COUNT_OF(types) && field_is_buffer(usual); i++)
        while (types[i]->length > 0)
            types[i] = types[i]->element ? types[i]->element : types[i]->members.fields->type;
    return usual->role == other->role &&
           element_equal(element_of_type(types[0]), element_of_type(types[1]));
}

static kiln_status check_arguments(const struct bindings *bindings, const kiln_signature *kernel)
{
    if (kernel->arguments.count != bindings->argument_count)
        return FAIL(KILN_ERR_INVALID, "it takes other arguments than the default");
    for (size_t i = 0; i < bindings->argument_count; i++)
        if (!takes_the_same(bindings->items[i].field, &kernel->arguments.fields[i]))
            return FAIL(KILN_ERR_INVALID, "`%s` has another type than in the default",
                        bindings->items[i].field->name);
    return KILN_OK;
}

static kiln_status set_values(struct space *space, const struct setting *setting)
{
    for (const struct axis *axis = space->axes; axis < space->axes + space->axis_count; axis++) {
        struct digits room;
        if (axis->kind != AXIS_PARAMETER && axis->kind != AXIS_ARGUMENT)
            continue;
        const struct array *input = &bindings_find(&space->job.bindings, axis->name)->input;
        TRY(element_parse(input->type, input->data, value_on(space, setting, axis, &room)));
    }
    return KILN_OK;
}

kiln_status setting_prepare(struct space *space, const struct setting *setting)
{
    struct job *job = &space->job;
    const kiln_signature *kernel = NULL;
    SCOPED(text) name = {0};
    kiln_kernel_destroy(job->kernel);
    kiln_program_destroy(job->program); /* the default's is the parent's, and so it stays */
    job->kernel = NULL;
    job->program = NULL;
    setting_name_kernel(space, setting, &name);
    TRY(text_check(&name));
    TRY(set_values(space, setting));
    TRY(find_grid(space, setting, &job->grid));
    TRY(setting_open_program(space, setting, job->device, &job->program));
    TRY(kiln_program_signature(job->program, name.data, &kernel));
    TRY(check_arguments(&job->bindings, kernel));
    job->bindings.kernel = kernel->name;
    return job_specialize(job);
}
