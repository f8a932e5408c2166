#include "rtc/jit/report.h"

#include <stdlib.h>
#include <string.h>

/* The remarks of each line, under "FILE:LINE". A helper that is inlined twice repeats its own. */
static void collect(void *context, const struct lang_remark *remark)
{
    json_auto_t *file = document_string(remark->path);
    json_auto_t *place = json_sprintf("%s:%u", file ? json_string_value(file) : "", remark->line);
    json_auto_t *row = json_pack("{sO sI ss so}", "file", file, "line", (json_int_t)remark->line,
                                 "kind", remark->kind, "remark", document_string(remark->text));
    const char *key = json_string_value(place);
    if (!json_object_get(context, key))
        json_object_set_new(context, key, json_array());
    json_t *rows = json_object_get(context, key), *earlier = NULL;
    size_t index = 0;
    json_array_foreach(rows, index, earlier)
        if (json_equal(earlier, row))
            return;
    json_array_append(rows, row);
}

static void add_row(json_t *row, const char *line, size_t length, json_t **loops, json_t **notes)
{
    const char *kind = json_string_value(json_object_get(row, "kind"));
    const bool is_vectorised = strcmp(kind, "vectorised") == 0;
    if (is_vectorised || strcmp(kind, "scalar") == 0) {
        char *text = strndup(line, length);
        json_t *loop = json_copy(row);
        json_object_del(loop, "kind");
        document_set(&loop, "text", text ? document_string(text) : NULL);
        document_set(&loop, "vectorised", json_boolean(is_vectorised));
        document_append(loops, loop);
        free(text);
    }
    document_append(notes, json_incref(row));
}

static void list_file(const struct source_file *source, json_t *places, json_t **loops,
                      json_t **notes)
{
    json_auto_t *file = document_string(source->path);
    long number = 1;
    for (const char *line = source->text.data; file && *line; number++) {
        const char *end = strchrnul(line, '\n');
        json_auto_t *place = json_sprintf("%s:%ld", json_string_value(file), number);
        json_t *row = NULL;
        size_t index = 0;
        line += strspn(line, " \t");
        json_array_foreach(json_object_get(places, json_string_value(place)), index, row)
            add_row(row, line, (size_t)(end - line), loops, notes);
        json_object_del(places, json_string_value(place));
        line = end + (*end == '\n');
    }
}

kiln_status report_lanes(const struct unit *unit, json_t **out)
{
    struct lang_output text;
    json_auto_t *places = json_object();
    struct unit remarked = *unit;
    remarked.remarks = (struct lang_remarks){collect, places};
    const kiln_status status = unit_write(&remarked, DIALECT_GNU, &text);
    json_t *loops = json_array(), *notes = json_array();
    for (size_t i = 0; i < unit->source->snapshot.file_count; i++)
        list_file(unit->source->snapshot.files[i], places, &loops, &notes);
    *out = json_pack("{so so so*}", "loops", loops, "notes", notes, "as_written",
                     text.foreign.message ? document_string(text.foreign.message) : NULL);
    lang_output_free(&text);
    return status != KILN_OK || *out ? status : FAIL_NO_MEMORY();
}
