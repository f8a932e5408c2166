/* Building JSON from users' text. A null result or container means that memory ran out. */
#ifndef KILN_BASE_DOCUMENT_H
#define KILN_BASE_DOCUMENT_H

#include "base/text.h"

#include <jansson.h>

/* A JSON string, with U+FFFD for each byte that is not UTF-8; JSON's null for a null pointer. */
json_t *document_string(const char *text);

/* These take `value` over. If memory runs out, the container is released and becomes null. */
void document_append(json_t **array, json_t *value);
void document_set(json_t **object, const char *key, json_t *value);

/* An array of the strings of a null-terminated array. */
json_t *document_strings(char *const *array);

/* The text of a document, for free(), which json_dumps() is not if the application has replaced
 * Jansson's allocator. */
char *document_text(const json_t *document, size_t flags);

/* The same, added to a text. */
void document_add_text(struct text *text, const json_t *document, size_t flags);

#endif
