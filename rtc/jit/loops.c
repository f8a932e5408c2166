#include "rtc/jit/loops.h"

#include "rtc/compilers/cc/remarks.h"

#include <stdlib.h>
#include <string.h>

/* Compilers also speak of the dialect's own loops, at the line of a macro such as KILN_KERNEL. */
static bool shows_a_loop(const char *text)
{
    return strstr(text, "KILN_FOR") || strstr(text, "for (") || strstr(text, "for(") ||
           strstr(text, "while") || strstr(text, "do {");
}

static void list_file(const struct source_file *source, json_t *loops, json_t **out)
{
    json_auto_t *file = document_string(source->path);
    long number = 1;
    for (const char *line = source->text.data; file && *line; number++) {
        const char *end = strchrnul(line, '\n');
        json_auto_t *place = json_sprintf("%s:%ld", json_string_value(file), number);
        json_t *loop = json_object_get(loops, json_string_value(place));
        line += strspn(line, " \t");
        char *text = loop ? strndup(line, (size_t)(end - line)) : NULL;
        if (text && (shows_a_loop(text) || json_is_true(json_object_get(loop, "vectorised")))) {
            json_t *row = json_pack("{sO sI so}", "file", file, "line", (json_int_t)number, "text",
                                    document_string(text));
            json_object_update(row, loop);
            document_append(out, row);
            json_object_del(loops, json_string_value(place));
        }
        free(text);
        line = end + (*end == '\n');
    }
}

kiln_status loops_list(const struct cc *cc, const struct unit *unit, json_t **out, json_t **foreign)
{
    struct lang_output text;
    json_auto_t *loops = NULL;
    kiln_status status = unit_write(unit, DIALECT_GNU, &text);
    if (status == KILN_OK)
        status = remarks_collect(cc, unit_request(unit, &text), &loops);
    *foreign =
        status == KILN_OK && text.foreign.message ? document_string(text.foreign.message) : NULL;
    lang_output_free(&text);
    TRY(status);
    *out = json_array();
    for (size_t i = 0; i < unit->source->snapshot.file_count; i++)
        list_file(unit->source->snapshot.files[i], loops, out);
    return *out ? KILN_OK : FAIL_NO_MEMORY();
}
