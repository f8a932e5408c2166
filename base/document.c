#include "base/document.h"

#include "base/common.h"

#include <string.h>

/* Jansson judges each character, so that what passes here is exactly what it can write. */
static size_t character_length(const char *text)
{
    for (size_t length = 1; length <= strnlen(text, 4); length++) {
        json_auto_t *character = json_stringn(text, length);
        if (character)
            return length;
    }
    return 0;
}

json_t *document_string(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();
    if (string)
        return string;
    struct text mended = {0};
    for (size_t length = 0; text && *text; text += MAX(length, 1)) {
        length = character_length(text);
        text_append(&mended, length ? text : "\xef\xbf\xbd", length ? length : 3);
    }
    string = text_check(&mended) == KILN_OK ? json_string(mended.data) : NULL;
    text_free(&mended);
    return string;
}

void document_append(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value) != 0)
        json_decrefp(array);
}

void document_set(json_t **object, const char *key, json_t *value)
{
    if (json_object_set_new(*object, key, value) != 0)
        json_decrefp(object);
}

json_t *document_strings(char *const *array)
{
    json_t *list = json_array();
    for (; *array; array++)
        document_append(&list, document_string(*array));
    return list;
}

static int append_piece(const char *piece, size_t length, void *text)
{
    text_append(text, piece, length);
    return 0;
}

void document_add_text(struct text *text, const json_t *document, size_t flags)
{
    if (json_dump_callback(document, append_piece, text, flags) != 0)
        text->failed = true;
}

char *document_text(const json_t *document, size_t flags)
{
    struct text text = {0};
    document_add_text(&text, document, flags);
    return text_check(&text) == KILN_OK ? text.data : NULL;
}
