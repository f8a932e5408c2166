#include "tools/kiln/tune/plan.h"

#include "base/common.h"
#include "base/formula.h"
#include "tools/kiln/library.h"
#include "tools/kiln/scoped.h"
#include "tools/kiln/tune/inputs.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#define MAX_GUESSES 1000000 /* at a default that --where allows */

/* Moves to the next name, and gives its length; 0 at the end. */
static size_t next_name(const char **at)
{
    while (**at && formula_name_length(*at) == 0)
        ++*at;
    return formula_name_length(*at);
}

static bool has_name(const char *text, const char *name)
{
    for (size_t length; text && (length = next_name(&text)); text += length)
        if (length == strlen(name) && starts_with(text, name))
            return true;
    return false;
}

bool plan_names_axis(const struct space *space, const char *text, unsigned kinds)
{
    for (size_t i = 0; i < space->axis_count; i++)
        if (kinds >> space->axes[i].kind & 1 && has_name(text, space->axes[i].name))
            return true;
    return false;
}

bool plan_searches_block(const struct space *space)
{
    return plan_names_axis(space, "block block.x block.y block.z", 1U << AXIS_BLOCK);
}

static bool is_in_formula(const struct space *space, const struct axis *axis)
{
    for (size_t i = 0; i < FORMULA_COUNT; i++)
        if (has_name(space->formulas[i].data, axis->name))
            return true;
    return false;
}

/* ---- The flags ---- */

/* What `kiln run` takes, such as 16x16, 4K or 1e6, is no formula as it stands. */
static kiln_status read_formula(struct request *request, enum flag_id flag, struct text *out)
{
    const char *text = request->values[flag];
    kiln_dim3 sizes = {1, 1, 1};
    int64_t number = 0;
    bool is_plain = text && !strpbrk(text, " *()/%+-<>&|^!");
    for (const char *at = text; is_plain && at; at = strchr(at + 1, ','))
        is_plain = isdigit((unsigned char)at[at != text]);
    if (text && !is_plain) {
        text_add(out, text);
    } else if (text && (flag == FLAG_GRID || flag == FLAG_BLOCK)) {
        TRY(request_sizes(request, flag, &sizes));
        text_format(out, "%u, %u, %u", sizes.x, sizes.y, sizes.z);
    } else if (text) {
        TRY(flag == FLAG_SHARED ? request_size(request, flag, &number)
                                : request_number(request, flag, 1, INT64_MAX, &number));
        text_format(out, "%jd", (intmax_t)number);
    }
    return out->failed ? FAIL_NO_MEMORY() : KILN_OK;
}

static kiln_status read_formulas(struct space *space)
{
    struct request *request = space->request;
    const char *const *given = request->values;
    struct text *formulas = space->formulas;
    if (!!given[FLAG_BLOCKS] + !!given[FLAG_ITEMS] + !!given[FLAG_GRID] > 1)
        return MISUSE(request, "give only one of --grid, --blocks and --items");
    TRY(read_formula(request, given[FLAG_BLOCK] ? FLAG_BLOCK : FLAG_BLOCK_SIZE,
                     &formulas[FORMULA_BLOCK]));
    TRY(read_formula(request, given[FLAG_GRID] ? FLAG_GRID : FLAG_BLOCKS, &formulas[FORMULA_GRID]));
    TRY(read_formula(request, FLAG_ITEMS, &formulas[FORMULA_ITEMS]));
    TRY(read_formula(request, FLAG_SHARED, &formulas[FORMULA_SHARED]));
    for (size_t i = 0; i < request->wheres.count; i++)
        text_format(&formulas[FORMULA_WHERE], request->wheres.count > 1 ? "%s(%s)" : "%s%s",
                    i ? " && " : "", request->wheres.items[i]);
    return formulas[FORMULA_WHERE].failed ? FAIL_NO_MEMORY() : KILN_OK;
}

/* A -D of an axis is its default. */
static kiln_status read_options(struct space *space)
{
    const struct words *given = &space->request->program_options;
    for (size_t i = 0; i < given->count; i++) {
        const char *define =
            starts_with(given->items[i], "define=") ? strchr(given->items[i], '=') + 1 : "";
        struct axis *axis = (struct axis *)space_find_axis(space, define, strcspn(define, "="));
        if (!axis) {
            TRY(words_add(&space->options, given->items[i], "", ""));
            continue;
        }
        axis->kind = AXIS_DEFINE;
        TRY(axis_set_default(axis, strchr(define, '=') + 1));
    }
    return KILN_OK;
}

kiln_status plan_read_axes(struct space *space, struct request *request)
{
    space->request = request;
    if (request->overs.count == 0)
        return MISUSE(request, "--over NAME=LIST is missing");
    if (request->overs.count > MAX_AXES)
        return MISUSE(request, "there are at most %d axes", MAX_AXES);
    for (const char *const *over = request->overs.items; *over; over++) {
        const bool is_repeated = space_find_axis(space, *over, strcspn(*over, "="));
        if (axis_parse(&space->axes[space->axis_count++], *over) != KILN_OK)
            return MISUSE(request, "--over %.200s: %s", *over, kiln_last_error());
        if (is_repeated)
            return MISUSE(request, "--over %.*s is given twice", (int)strcspn(*over, "="), *over);
    }
    TRY(read_options(space));
    return read_formulas(space);
}

/* ---- What the axes are ---- */

kiln_status plan_survey(const struct space *space, const char *define, struct survey **out)
{
    SCOPED(words) options = {0};
    TRY(words_add_all(&options, &space->options));
    if (define)
        TRY(words_add(&options, "define=", define, ""));
    return survey_take(space->request->operands.items[0], request_library_name(space->request),
                       options.items, out);
}

/* What the axis's name stands for at the end of the source, where it is defined as `value`, or not
 * at all if that is null. */
static kiln_status find_macro(const struct space *space, bool is_for_gpu, const struct axis *axis,
                              const char *value, struct text *out)
{
    SCOPED(text) define = {0};
    struct survey *survey = NULL;
    if (value) {
        text_format(&define, "%s=%s", axis->name, value);
        TRY(text_check(&define));
    }
    TRY(plan_survey(space, define.data, &survey));
    const kiln_status status = survey_macro(survey, is_for_gpu, axis->name, out);
    survey_destroy(survey);
    return status;
}

static bool is_about_block(const char *name)
{
    return strcmp(name, "block") == 0 ||
           (starts_with(name, "block.") && strlen(name) == strlen("block.x") &&
            strchr("xyz", name[strlen("block.")]));
}

static void guess_default(struct axis *axis)
{
    axis->usual = 0;
    axis->is_guessed = true;
}

/* The kinds that show before the declarations have been read. */
static kiln_status judge_by_text(struct space *space, bool is_for_gpu, struct axis *axis)
{
    const char *given = request_value_of(space->request, axis->name);
    SCOPED(text) own = {0};
    if (axis->kind == AXIS_UNKNOWN)
        TRY(find_macro(space, is_for_gpu, axis, NULL, &own));
    if (own.length > 0) {
        axis->kind = AXIS_DEFINE;
        TRY(axis_set_default(axis, own.data));
    } else if (has_name(strchr(space->request->operands.items[1], '<'), axis->name)) {
        axis->kind = AXIS_TEMPLATE;
        if (!given && !axis->unlisted)
            guess_default(axis);
    }
    return given ? axis_set_default(axis, given) : KILN_OK;
}

static kiln_status read_declarations(struct space *space, const kiln_signature **kernel)
{
    const struct setting usual = space_default(space);
    SCOPED(text) name = {0};
    kiln_program_destroy(space->job.program);
    space->job.program = NULL;
    setting_name_kernel(space, &usual, &name);
    TRY(text_check(&name));
    TRY(setting_open_program(space, &usual, space->job.device, &space->job.program));
    return kiln_program_signature(space->job.program, name.data, kernel);
}

static bool is_in_capitals(const char *name)
{
    while (*name && !islower((unsigned char)*name))
        name++;
    return !*name;
}

/* After an error in the source: takes for defines the axes that it names or, failing that, those in
 * capitals. A parameter's name must not be defined. False if there is no such axis. */
static bool define_missing(struct space *space)
{
    const char *start = strstr(kiln_last_error(), "error: ");
    char *line = start ? strndup(start, strcspn(start, "\n")) : NULL;
    bool found = false;
    for (int pass = 0; pass < 2 && !found; pass++) {
        FOR_AXES(axis, space) {
            if (axis->kind != AXIS_UNKNOWN || is_about_block(axis->name) ||
                !(pass == 0 ? has_name(line, axis->name) : is_in_capitals(axis->name)))
                continue;
            axis->kind = AXIS_DEFINE;
            if (!axis->unlisted)
                guess_default(axis);
            found = true;
        }
    }
    free(line);
    return found;
}

static kiln_status check_number(const void *context, const char *value)
{
    const kiln_field *field = context;
    long double place = 0;
    TRY(element_parse(element_of_type(field->type), &place, value));
    const long double number = element_load(element_of_type(field->type), &place);
    if (!isfinite(number) || (field->type->kind != KILN_TYPE_REAL && number > INT64_MAX))
        return FAIL(KILN_ERR_INVALID, "a tuned file cannot hold %s", value);
    return KILN_OK;
}

static kiln_status take_as_field(struct axis *axis, const kiln_field *field,
                                 const kiln_declarations *layout)
{
    SCOPED(text) usual = {0};
    if (field->role < KILN_ROLE_VAL || field->role == KILN_ROLE_TABLE ||
        field->type->kind < KILN_TYPE_BOOL || field->type->kind > KILN_TYPE_REAL)
        return FAIL(KILN_ERR_INVALID,
                    "only an integer, a float or a double can be an axis, and no array");
    axis->kind = field->role == KILN_ROLE_VAL && !layout->is_cuda ? AXIS_ARGUMENT : AXIS_PARAMETER;
    TRY(axis_check(axis, check_number, field));
    if (axis->unlisted)
        return check_number(field, axis->unlisted);
    if (field->role == KILN_ROLE_VAL) {
        guess_default(axis);
        return KILN_OK;
    }
    element_format(element_of_type(field->type), (const char *)layout->defaults + field->offset,
                   &usual);
    TRY(text_check(&usual));
    return axis_set_default(axis, usual.data);
}

static kiln_status check_shape(const void *context, const char *value)
{
    const struct axis *axis = context;
    const size_t most = strchr(axis->name, '.') ? 1 : 3;
    const char *at = value;
    for (size_t count = 0; count < most && *at >= '1' && *at <= '9'; count++) {
        at += strspn(at, "0123456789");
        if (!*at)
            return KILN_OK;
        at += *at == 'x';
    }
    return FAIL(KILN_ERR_INVALID, "`%s` is not a size such as 256%s", value,
                most > 1 ? " or 16x16" : "");
}

static kiln_status refuse_unknown(const kiln_declarations *layout, const kiln_signature *kernel)
{
    SCOPED(text) names = {0};
    const kiln_field_list *fields = layout->is_cuda ? &kernel->arguments : &layout->params;
    for (size_t i = 0; i < fields->count; i++)
        if (fields->fields[i].role >= KILN_ROLE_VAL)
            text_add_item(&names, fields->fields[i].name);
    return FAIL(KILN_ERR_NOT_FOUND,
                "neither the source nor a formula has that name. An axis is a define, a template "
                "argument, block, block.x, block.y, block.z or a parameter (%s)",
                names.data ? names.data : "there are none");
}

static kiln_status judge_by_declarations(struct space *space, const struct survey *survey,
                                         const kiln_signature *kernel, struct axis *axis)
{
    const kiln_declarations *layout = NULL;
    TRY(kiln_program_declarations(space->job.program, &layout));
    const kiln_field *param = field_named(&layout->params, axis->name);
    const kiln_field *field = param ? param : field_named(&kernel->arguments, axis->name);
    if (field)
        return take_as_field(axis, field, layout);
    if (is_about_block(axis->name)) {
        axis->kind = AXIS_BLOCK;
        if (axis->unlisted)
            TRY(check_shape(axis, axis->unlisted));
        return axis_check(axis, check_shape, axis);
    }
    axis->kind = !strchr(axis->name, '.') && survey_mentions(survey, axis->name) ? AXIS_DEFINE
                                                                                 : AXIS_FORMULA;
    if (!is_in_formula(space, axis))
        return axis->kind == AXIS_DEFINE ? KILN_OK : refuse_unknown(layout, kernel);
    if (!axis->unlisted)
        guess_default(axis);
    return KILN_OK;
}

/* A #define with no #ifndef round it would make all settings the same. */
static kiln_status check_takes_effect(const struct space *space, bool is_for_gpu,
                                      const struct axis *axis)
{
    struct digits rooms[2];
    SCOPED(text) one = {0}, other = {0};
    const char *first = axis_value(axis, 0, &rooms[0]),
               *last = axis_value(axis, axis->count - 1, &rooms[1]);
    TRY(find_macro(space, is_for_gpu, axis, first, &one));
    TRY(find_macro(space, is_for_gpu, axis, last, &other));
    if (strcmp(first, last) != 0 && one.length > 0 && strcmp(one.data, text_string(&other)) == 0)
        return FAIL(KILN_ERR_INVALID,
                    "the source defines it as %s whatever it is given: put `#ifndef %s` round that",
                    one.data, axis->name);
    return KILN_OK;
}

static kiln_status judge_all(struct space *space, bool is_for_gpu, const struct survey *survey,
                             const kiln_signature **kernel)
{
    FOR_AXES(axis, space)
        TRY(judge_by_text(space, is_for_gpu, axis));
    kiln_status status = read_declarations(space, kernel);
    while (status == KILN_ERR_COMPILE && define_missing(space))
        status = read_declarations(space, kernel);
    TRY(status);
    FOR_AXES(axis, space) {
        if (axis->kind == AXIS_UNKNOWN)
            status = judge_by_declarations(space, survey, *kernel, axis);
        if (status == KILN_OK && axis->kind == AXIS_DEFINE)
            status = check_takes_effect(space, is_for_gpu, axis);
        if (status != KILN_OK)
            return FAIL(status, "--over %s: %s", axis->name, kiln_last_error());
    }
    return KILN_OK;
}

/* ---- The launch ---- */

/* Without --block, it is what `kiln run` would take; or the first value, where that is 1. */
static kiln_status choose_default_block(struct space *space, const kiln_signature *kernel)
{
    struct text *formula = &space->formulas[FORMULA_BLOCK];
    const char *const *given = space->request->values;
    const bool is_counted = !space->is_cuda || given[FLAG_ITEMS] || given[FLAG_BLOCKS];
    const bool has_axis = plan_searches_block(space);
    const bool has_part = plan_names_axis(space, "block.y block.z", 1U << AXIS_BLOCK);
    const bool is_guessed = !formula->data && (!is_counted || has_part);
    if (has_axis && plan_names_axis(space, "block", 1U << AXIS_BLOCK) &&
        (plan_names_axis(space, "block.x block.y block.z", ~0U) ||
         plan_names_axis(space, formula->data, ~0U)))
        return MISUSE(space->request, "--over block leaves nothing of the block to other axes");
    if (!formula->data && (has_axis || space->is_cuda))
        text_format(formula, "%d",
                    is_guessed                   ? 1
                    : kernel->bounds.threads > 0 ? kernel->bounds.threads
                                                 : BLOCK_USUAL_THREADS);
    int64_t sizes[3];
    const struct setting usual = space_default(space);
    TRY(setting_evaluate(space, &usual, FORMULA_BLOCK, sizes));
    FOR_AXES(axis, space) {
        SCOPED(text) value = {0};
        const char *member = strchr(axis->name, '.');
        if (axis->kind != AXIS_BLOCK || axis->unlisted)
            continue;
        text_format(&value, "%jd", (intmax_t)sizes[member ? member[1] - 'x' : 0]);
        for (size_t i = 1; !member && i < (sizes[2] > 1 ? 3U : sizes[1] > 1 ? 2U : 1U); i++)
            text_format(&value, "x%jd", (intmax_t)sizes[i]);
        TRY(text_check(&value));
        TRY(axis_set_default(axis, value.data));
        if (is_guessed)
            guess_default(axis);
    }
    return KILN_OK;
}

static kiln_status check_whole(const void *context, const char *value)
{
    long double number = NAN;
    if (axis_read_number(value, &number) && number == floorl(number))
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "a formula names `%s`, so it must be a whole number, not %s",
                ((const struct axis *)context)->name, value);
}

static kiln_status complete_formulas(struct space *space)
{
    struct text *formulas = space->formulas;
    const struct setting usual = space_default(space);
    for (enum formula_id id = 0; id < FORMULA_COUNT; id++)
        if (setting_evaluate(space, &usual, id, (int64_t[3]){0}) == KILN_ERR_COMPILE)
            return MISUSE(space->request, "%s", kiln_last_error());
    FOR_AXES(axis, space)
        if (axis->kind != AXIS_BLOCK && is_in_formula(space, axis))
            TRY(axis_check(axis, check_whole, axis));
    if (!space->is_cuda && formulas[FORMULA_SHARED].data)
        return MISUSE(space->request, "only CUDA has shared memory that the launch sizes");
    if (space->is_cuda && formulas[FORMULA_ITEMS].data)
        text_format(&formulas[FORMULA_GRID], "cdiv(%s, block.x * block.y * block.z)",
                    formulas[FORMULA_ITEMS].data);
    else if (space->is_cuda && !formulas[FORMULA_GRID].data)
        text_add(&formulas[FORMULA_GRID], "1");
    return formulas[FORMULA_GRID].failed || formulas[FORMULA_BLOCK].failed ? FAIL_NO_MEMORY()
                                                                           : KILN_OK;
}

/* Counts on through the axes whose default is a guess, until --where holds. */
static void guess_allowed(struct space *space)
{
    struct setting setting = space_default(space);
    for (int guesses = 0; guesses < MAX_GUESSES; guesses++) {
        if (setting_is_allowed(space, &setting)) {
            FOR_AXES(axis, space)
                axis->usual = setting.at[axis - space->axes];
            return;
        }
        size_t i = 0;
        for (; i < space->axis_count &&
               (!space->axes[i].is_guessed || ++setting.at[i] == space->axes[i].count);
             i++)
            setting.at[i] = space->axes[i].is_guessed ? 0 : setting.at[i];
        if (i == space->axis_count)
            return;
    }
}

kiln_status plan_complete(struct space *space, bool is_for_gpu)
{
    struct survey *survey = NULL;
    const kiln_signature *kernel = NULL;
    TRY(plan_survey(space, NULL, &survey));
    const kiln_status status = judge_all(space, is_for_gpu, survey, &kernel);
    survey_destroy(survey);
    TRY(status);
    TRY(inputs_read(space, kernel));
    TRY(choose_default_block(space, kernel));
    TRY(complete_formulas(space));
    guess_allowed(space);
    return KILN_OK;
}

void plan_free(struct space *space)
{
    FOR_AXES(axis, space)
        axis_free(axis);
    for (size_t i = 0; i < FORMULA_COUNT; i++)
        text_free(&space->formulas[i]);
    words_free(&space->options);
    words_free(&space->assignments);
    job_free(&space->job);
}
