#include "tools/kiln/tune/entry.h"

#include "base/common.h"
#include "base/formula.h"
#include "src/device/tuned_file.h"
#include "tools/kiln/output.h"
#include "tools/kiln/report.h"
#include "tools/kiln/scoped.h"
#include "tools/kiln/tune/plan.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define COMPILED (1U << AXIS_TEMPLATE | 1U << AXIS_PARAMETER | 1U << AXIS_DEFINE)

/* Adds a formula with numbers for all names but those that a launch knows. Returns whether any of
 * those is an argument or a parameter. */
static bool spell(const struct space *space, const struct setting *setting, const char *formula,
                  struct text *out)
{
    bool has_argument = false;
    for (size_t length; formula && *formula; formula += length) {
        struct digits room;
        long double number = 0;
        length = MAX(formula_name_length(formula), 1);
        const struct axis *axis = space_find_axis(space, formula, length);
        const char *value = !axis ? space_find_define(space, formula, length)
                            : axis->kind == AXIS_BLOCK || axis->kind == AXIS_ARGUMENT
                                ? NULL
                                : axis_value(axis, setting->at[axis - space->axes], &room);
        const bool is_name =
            !value && identifier_length(formula) == length && formula[length] != '(';
        const bool is_block = is_name && length == strlen("block") &&
                              starts_with(formula, "block") &&
                              !bindings_find(&space->job.bindings, "block");
        has_argument |= is_name && !is_block;
        if (value && axis_read_number(value, &number))
            text_format(out, "%.0Lf", number);
        else if (is_block)
            text_add(out, "(block.x * block.y * block.z)");
        else
            text_append(out, formula, length);
    }
    return has_argument;
}

/* Takes the text over, and leaves the member out if it is empty. */
static void set_text(json_t **object, const char *key, struct text *text)
{
    if (text->length > 0 || text->failed)
        document_set(object, key, text->failed ? NULL : document_string(text->data));
    text_free(text);
}

/* A grid that names no argument was written for the sizes that the tuner had. */
static void spell_sizes(const struct space *space, struct text *out)
{
    const struct bindings *bindings = &space->job.bindings;
    for (const struct binding *at = bindings->items;
         at < bindings->items + bindings->argument_count; at++) {
        const kiln_field *field = at->field;
        if (field->role != KILN_ROLE_VAL || field->type->kind < KILN_TYPE_SIGNED ||
            field->type->kind > KILN_TYPE_UNSIGNED || !*field->name ||
            space_find_axis(space, field->name, strlen(field->name)))
            continue;
        const long double value = element_load(at->input.type, at->input.data);
        text_format(out, "%s%s == %.0Lf", out->length > 0 ? " && " : "", field->name,
                    MAX(-INT64_MAX, MIN(value, INT64_MAX)));
    }
}

static kiln_status spell_block(const struct space *space, const struct setting *setting,
                               struct text *out)
{
    kiln_dim3 block;
    TRY(setting_block(space, setting, &block));
    if (space->is_cuda && !plan_searches_block(space))
        spell(space, setting, space->formulas[FORMULA_BLOCK].data, out);
    else if (space->is_cuda)
        text_format(out, "%u, %u, %u", block.x, block.y, block.z);
    else if (block.x > 0)
        text_format(out, "%u", block.x * block.y * block.z);
    return KILN_OK;
}

static bool fixes_block(const struct space *space)
{
    bool is = false;
    for (size_t i = 0; i < space->axis_count; i++)
        is |= COMPILED >> space->axes[i].kind & 1;
    is = is && plan_searches_block(space);
    for (enum formula_id id = 0; id < FORMULA_WHERE; id++)
        is |= plan_names_axis(space, space->formulas[id].data, COMPILED);
    return is && space->is_cuda;
}

/* The dialect's kernels run on any grid, so they keep one only if it was tuned. */
static kiln_status make_launch(const struct space *space, const struct setting *setting,
                               json_t **out)
{
    const char *grid = space->formulas[FORMULA_GRID].data;
    struct text text = {0};
    *out = json_object();
    TRY(spell_block(space, setting, &text));
    set_text(out, "block", &text);
    const bool follows = spell(
        space, setting, space->is_cuda || plan_names_axis(space, grid, ~0U) ? grid : NULL, &text);
    set_text(out, "grid", &text);
    if (space->is_cuda && !follows)
        spell_sizes(space, &text);
    set_text(out, "grid_if", &text);
    spell(space, setting, space->formulas[FORMULA_SHARED].data, &text);
    set_text(out, "shared", &text);
    const char *where =
        setting_is_allowed(space, setting) ? space->formulas[FORMULA_WHERE].data : NULL;
    if (spell(space, setting, where, &text) || strstr(text_string(&text), "block."))
        set_text(out, "where", &text);
    text_free(&text);
    if (fixes_block(space))
        document_set(out, "fixes_block", json_true());
    if (space->is_cuda && plan_names_axis(space, grid, COMPILED))
        document_set(out, "fixes_grid", json_true());
    return KILN_OK;
}

static json_t *list_defines(const struct space *space, const struct setting *setting)
{
    json_t *defines = json_object();
    for (size_t i = 0; i < space->axis_count; i++) {
        struct digits room;
        const char *value = axis_value(&space->axes[i], setting->at[i], &room);
        if (space->axes[i].kind == AXIS_DEFINE && value)
            document_set(&defines, space->axes[i].name, document_string(value));
    }
    return defines;
}

static bool has_only_axes(const struct space *space, const char *arguments)
{
    for (size_t length; *(arguments += strspn(arguments, "<>, ")); arguments += length)
        if (!(length = identifier_length(arguments)) || !space_find_axis(space, arguments, length))
            return false;
    return true;
}

static void add_names(const struct space *space, const struct setting *setting, json_t **entry)
{
    const char *kernel = space->request->operands.items[1], *arguments = strchr(kernel, '<');
    struct text text = {0};
    if (!plan_names_axis(space, arguments, 1U << AXIS_TEMPLATE))
        return;
    setting_name_kernel(space, setting, &text);
    set_text(entry, "instance", &text);
    if (has_only_axes(space, arguments))
        text_append(&text, kernel, (size_t)(arguments - kernel));
    set_text(entry, "alias", &text);
}

static kiln_status make_entry(const struct ranking *ranking, json_t **out)
{
    const struct space *space = ranking->trials->space;
    const struct trial *best = ranking->trials->items[0];
    const char *file = space->request->operands.items[0];
    json_auto_t *launch = NULL, *defines = list_defines(space, &best->setting);
    struct survey *survey = NULL;
    TRY(make_launch(space, &best->setting, &launch));
    TRY(plan_survey(space, NULL, &survey));
    const struct key source = survey_key(survey, defines);
    survey_destroy(survey);
    *out = json_pack("{s:o, s:o, s:s, s:o, s:O, s:o, s:O, s:f, s:f, s:b}", "kernel",
                     document_string(space->request->operands.items[1]), "file",
                     document_string(strrchr(file, '/') ? strrchr(file, '/') + 1 : file), "source",
                     key_format(source).text, "setting",
                     setting_to_json(space, &best->setting, ~0U), "defines", defines, "parameters",
                     setting_to_json(space, &best->setting, 1U << AXIS_PARAMETER), "launch", launch,
                     "seconds", best->seconds, "default_seconds", ranking->trials->usual->seconds,
                     "finished", !ranking->is_interrupted);
    add_names(space, &best->setting, out);
    return *out ? KILN_OK : FAIL_NO_MEMORY();
}

/* ---- The file ---- */

/* One that is empty, as from mktemp, or is a pipe or a device, has no entries. */
static kiln_status read_file(const char *path, json_t **out)
{
    struct stat info;
    if (!output_is_stdout(path) && stat(path, &info) == 0 && S_ISREG(info.st_mode) &&
        info.st_size > 0)
        return tuned_file_read(path, out);
    return (*out = tuned_file_create()) ? KILN_OK : FAIL_NO_MEMORY();
}

kiln_status entry_reserve(const char *path, const char *source)
{
    json_auto_t *document = NULL;
    TRY(output_reserve(path, source));
    const kiln_status status = read_file(path, &document);
    return status == KILN_OK
               ? status
               : FAIL(status, "%s\nIt is left as it is: mend it, remove it or name another.",
                      kiln_last_error());
}

static kiln_status merge(struct ranking *ranking, const char *path, json_t *entry)
{
    json_auto_t *document = NULL;
    SCOPED(text) text = {0};
    TRY(read_file(path, &document));
    json_t *devices = json_object_get(document, "devices");
    if (!json_object_get(devices, ranking->device))
        json_object_set_new(devices, ranking->device, json_array());
    json_t *entries = json_object_get(devices, ranking->device);
    for (size_t i = json_array_size(entries); i-- > 0;) {
        const json_t *old = json_array_get(entries, i);
        if (!tuned_names_agree(report_text_at(old, "kernel"), report_text_at(entry, "kernel")) ||
            !json_equal(json_object_get(old, "source"), json_object_get(entry, "source")))
            continue;
        if (ranking->is_interrupted && !json_is_false(json_object_get(old, "finished")))
            return KILN_OK;
        json_array_remove(entries, i);
    }
    if (json_array_append(entries, entry) != 0)
        return FAIL_NO_MEMORY();
    document_add_text(&text, document, JSON_INDENT(2));
    TRY(text_check(&text));
    TRY(output_stage(path, &text, "\n", 1));
    ranking->output = output_is_stdout(path) ? NULL : path;
    return KILN_OK;
}

/* The lock is the folder's, since the file is replaced. Other searches may be adding to it. */
kiln_status entry_save(struct ranking *ranking, const char *path)
{
    json_auto_t *entry = NULL;
    TRY(make_entry(ranking, &entry));
    char *real = realpath(path, NULL), *copy = real ? real : strdup(path);
    const int folder = copy ? open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    free(copy);
    if (folder >= 0)
        flock(folder, LOCK_EX);
    const kiln_status status = output_finish(merge(ranking, path, entry));
    if (folder >= 0)
        close(folder);
    return status;
}
