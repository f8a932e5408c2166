#include "src/device/tuned_file.h"

#include "base/common.h"
#include "base/error.h"
#include "base/formula.h"

#define FORMAT 1
#define MAX_BYTES (16 * MIB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

json_t *tuned_file_create(void)
{
    return json_pack("{s:i, s:{}}", "kiln_tuned", FORMAT, "devices");
}

static kiln_status refuse_json(const json_error_t *error)
{
    return json_error_code(error) == json_error_out_of_memory || !*error->text
               ? FAIL_NO_MEMORY()
               : FAIL(KILN_ERR_INVALID, "%s", error->text);
}

static kiln_status check_members(json_t *object, bool are_numbers)
{
    const char *name = NULL;
    json_t *value = NULL;
    if (object && !json_is_object(object))
        return FAIL(KILN_ERR_INVALID, "\"%s\" is not an object",
                    are_numbers ? "parameters" : "defines");
    json_object_foreach(object, name, value) {
        if (!*name || name[identifier_length(name)])
            return FAIL(KILN_ERR_INVALID, "\"%s\" is not a C name", name);
        if (are_numbers ? !json_is_number(value) : !json_is_string(value))
            return FAIL(KILN_ERR_INVALID, "\"%s\" is not a %s", name,
                        are_numbers ? "number" : "string");
    }
    return KILN_OK;
}

static kiln_status find_any(void *context, const char *name, size_t length, int64_t *value)
{
    (void)context, (void)name, (void)length;
    *value = 1;
    return KILN_OK;
}

static kiln_status read_launch(json_t *json, struct tuned_launch *out)
{
    json_error_t error;
    if (json && json_unpack_ex(json, &error, JSON_STRICT, "{s?s, s?s, s?s, s?s, s?s, s?b, s?b}",
                               "block", &out->block, "grid", &out->grid, "shared", &out->shared,
                               "grid_if", &out->grid_if, "where", &out->where, "fixes_block",
                               &out->fixes_block, "fixes_grid", &out->fixes_grid) != 0)
        return refuse_json(&error);
    const char *const formulas[] = {out->block, out->grid, out->shared, out->grid_if, out->where};
    const struct error_state earlier = error_set_aside();
    const char *unsound = NULL;
    for (size_t i = 0; i < COUNT_OF(formulas); i++)
        if (formulas[i] && formula_evaluate(formulas[i], (struct formula_names){find_any, NULL},
                                            (int64_t[3]){0}, i < 2 ? 3 : 1) == KILN_ERR_COMPILE)
            unsound = formulas[i];
    error_restore(earlier);
    return unsound ? FAIL(KILN_ERR_INVALID, "\"%s\" is not a formula", unsound) : KILN_OK;
}

kiln_status tuned_entry_read(json_t *json, struct tuned_entry *out)
{
    json_error_t error;
    json_t *launch = NULL;
    *out = (struct tuned_entry){.json = json};
    /* These are all required, so that damage to a name cannot hide a part of a setting. */
    if (json_unpack_ex(json, &error, 0, "{s:s, s:s, s?s, s?s, s:o, s:o, s:o}", "kernel",
                       &out->kernel, "source", &out->source, "instance", &out->instance, "alias",
                       &out->alias, "defines", &out->defines, "parameters", &out->parameters,
                       "launch", &launch) != 0)
        return refuse_json(&error);
    TRY(check_members(out->defines, false));
    TRY(check_members(out->parameters, true));
    return read_launch(launch, &out->launch);
}

static kiln_status check_document(const json_t *document)
{
    const json_t *format = json_object_get(document, "kiln_tuned");
    json_t *devices = json_object_get(document, "devices"), *entries = NULL;
    const char *device = NULL;
    if (json_integer_value(format) > FORMAT)
        return FAIL(KILN_ERR_INVALID, "it is from a later version of Kiln");
    if (json_integer_value(format) != FORMAT || !json_is_object(devices))
        return FAIL(KILN_ERR_INVALID, "it lacks \"kiln_tuned\" or \"devices\"");
    json_object_foreach(devices, device, entries) {
        if (!json_is_array(entries))
            return FAIL(KILN_ERR_INVALID, "\"%s\" is not an array", device);
        for (size_t i = 0; i < json_array_size(entries); i++) {
            const kiln_status status =
                tuned_entry_read(json_array_get(entries, i), &(struct tuned_entry){0});
            if (status != KILN_OK)
                return FAIL(status, "entry %zu of \"%s\": %s", i + 1, device, kiln_last_error());
        }
    }
    return KILN_OK;
}

static kiln_status parse(const struct text *text, json_t **out)
{
    json_error_t error;
    const size_t mark = starts_with(text->data, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    if (memchr(text->data, '\0', text->length))
        return FAIL(KILN_ERR_INVALID, "it is not text, or is UTF-16: save it as UTF-8");
    *out = json_loadb(text->data + mark, text->length - mark, JSON_REJECT_DUPLICATES, &error);
    if (*out)
        return check_document(*out);
    const kiln_status status = refuse_json(&error);
    return FAIL(status, "line %d: %s", error.line, kiln_last_error());
}

kiln_status tuned_file_read(const char *path, json_t **out)
{
    struct text text = {0};
    *out = NULL;
    TRY(text_read_file(&text, path, MAX_BYTES));
    const kiln_status status = parse(&text, out);
    text_free(&text);
    if (status == KILN_OK)
        return KILN_OK;
    json_decrefp(out);
    return FAIL(status, "cannot read %s as a result of `kiln tune`: %s", path, kiln_last_error());
}

bool tuned_names_agree(const char *left, const char *right)
{
    for (; left; left++, right++) {
        left += strspn(left, " \t\n");
        right += strspn(right, " \t\n");
        if (*left != *right || !*left)
            return *left == *right;
    }
    return false;
}
