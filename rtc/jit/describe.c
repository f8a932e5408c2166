#include "rtc/jit/describe.h"

#include "base/element.h"
#include "base/float_mode.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#define SHOWN_ELEMENTS 4
#define SHOWN_STRUCT_BYTES 16

static uint32_t short_hash(const void *bytes, size_t length)
{
    struct key hash = {0};
    key_add(&hash, bytes, length);
    return (uint32_t)hash.low;
}

/* What is too long to show ends in a hash, so that different values still read differently. */
static void add_elements(const kiln_field *field, const unsigned char *value, struct text *out)
{
    const struct element type = element_of_type(field->type);
    if (field->role != KILN_ROLE_TABLE && type.size <= SHOWN_STRUCT_BYTES) {
        element_format(type, value, out);
        return;
    }
    if (field->role != KILN_ROLE_TABLE) {
        text_format(out, "{#%08" PRIx32 "}", short_hash(value, type.size));
        return;
    }
    size_t length = type.size * (size_t)field->limit;
    while (length > 0 && value[length - 1] == 0)
        length--;
    const size_t count = howmany(length, type.size);
    const size_t shown = type.kind == KILN_TYPE_STRUCT ? 0 : MIN(count, SHOWN_ELEMENTS);
    text_add(out, "[");
    for (size_t i = 0; i < shown; i++) {
        element_format(type, value + i * type.size, out);
        text_add(out, i + 1 < count ? "," : "");
    }
    if (shown < count)
        text_format(out, "...%zu#%08" PRIx32, count, short_hash(value, length));
    text_add(out, "]");
}

/* The same text whatever the application's locale and floating-point mode. */
static void add_value(const struct unit *unit, const kiln_field *field, struct text *out)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        out->failed = true;
        return;
    }
    locale_t previous = uselocale(plain);
    femode_t mode;
    float_mode_enter(&mode);
    add_elements(field, (const unsigned char *)unit->values + field->offset, out);
    float_mode_leave(&mode);
    uselocale(previous);
    freelocale(plain);
}

static json_t *describe_values(const struct unit *unit)
{
    json_t *values = json_object();
    for (size_t i = 0; unit->params && i < unit->params->count; i++) {
        const kiln_field *field = &unit->params->fields[i];
        struct text value = {0};
        add_value(unit, field, &value);
        document_set(&values, field->name, value.failed ? NULL : document_string(value.data));
        text_free(&value);
    }
    return values;
}

static json_t *describe_files(const struct source *source)
{
    json_t *files = json_object();
    for (size_t i = 0; files && i < source->snapshot.file_count; i++) {
        const struct source_file *file = source->snapshot.files[i];
        json_auto_t *name = document_string(file->path);
        struct key hash = {0};
        key_add(&hash, file->text.data, file->text.length);
        document_set(&files, json_string_value(name), json_stringn(key_format(hash).text, 8));
    }
    return files;
}

json_t *describe_unit(const struct unit *unit)
{
    const struct source_options *options = &unit->source->options;
    json_t *cflags = document_strings(string_list_array(&options->cflags));
    if (options->checked)
        json_array_append_new(cflags, json_string("(check=on)"));
    return json_pack("{so so so so ss so so}", "kernel", document_string(unit->kernel), "file",
                     document_string(unit->source->name), "values", describe_values(unit),
                     "defines", document_strings(string_list_array(&options->defines)), "math",
                     options->fast_math ? "fast" : "strict", "cflags", cflags, "files",
                     describe_files(unit->source));
}

/* Cuts text to fit, and shows that it did. Of a path, the end says more than the start. */
static void fit(char *place, size_t size, const char *text, bool keep_end)
{
    const size_t length = strlen(text);
    if (length < size)
        snprintf(place, size, "%s", text);
    else if (keep_end)
        snprintf(place, size, "...%s", text + length - (size - 4));
    else
        snprintf(place, size, "%.*s...", (int)size - 4, text);
}

void describe_label(const struct unit *unit, struct live_label *label)
{
    *label = (struct live_label){.key = unit->id.key};
    struct text values = {0};
    for (size_t i = 0; unit->params && i < unit->params->count; i++) {
        text_format(&values, "%s%s=", i > 0 ? " " : "", unit->params->fields[i].name);
        add_value(unit, &unit->params->fields[i], &values);
        if (values.failed || values.length >= sizeof label->values)
            break;
        memcpy(label->values, values.data, values.length);
    }
    fit(label->kernel, sizeof label->kernel, unit->kernel, false);
    fit(label->file, sizeof label->file, unit->source->name, true);
    text_free(&values);
}
