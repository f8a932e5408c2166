#include "rtc/jit/loops.h"

#include "rtc/compilers/cc/remarks.h"
#include "rtc/jit/snapshot.h"

#include <stdlib.h>
#include <string.h>

/* Compilers also speak of the dialect's own loops, at the line of a macro such as KILN_KERNEL. */
static bool shows_a_loop(const char *text)
{
    return strstr(text, "KILN_FOR") || strstr(text, "for (") || strstr(text, "for(") ||
           strstr(text, "while") || strstr(text, "do {");
}

static void list_piece(const struct snapshot_piece *piece, json_t *loops, json_t **out)
{
    struct text path = {0};
    text_add_unquoted(&path, piece->path);
    json_auto_t *file = document_string(text_string(&path));
    text_free(&path);
    long number = strtol(piece->start + strlen("#line "), NULL, 10);
    for (const char *line = piece->text; file && line < piece->end; number++) {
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
        line = end + 1;
    }
}

kiln_status loops_list(const struct cc *cc, const struct unit *unit, json_t **out)
{
    struct text text;
    json_auto_t *loops = NULL;
    TRY(unit_write(unit, DIALECT_GNU, &text));
    const kiln_status status = remarks_collect(cc, unit_request(unit, &text), &loops);
    text_free(&text);
    TRY(status);
    *out = json_array();
    for (struct snapshot_piece piece = {.end = unit->source->snapshot.data};
         snapshot_next_piece(&piece);)
        if (piece.path)
            list_piece(&piece, loops, out);
    return *out ? KILN_OK : FAIL_NO_MEMORY();
}
