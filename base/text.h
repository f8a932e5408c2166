/* Text that is built up in memory, and text that is read from a file. */
#ifndef KILN_BASE_TEXT_H
#define KILN_BASE_TEXT_H

#include <kiln.h>
#include <string.h>

static inline bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* The VALUE of a NAME=VALUE with that name, or null. */
static inline const char *assigned_value(const char *assignment, const char *name)
{
    const size_t length = strlen(name);
    return starts_with(assignment, name) && assignment[length] == '=' ? assignment + length + 1
                                                                      : NULL;
}

/* The length of the C identifier that `text` starts with. */
static inline size_t identifier_length(const char *text)
{
    if (*text >= '0' && *text <= '9')
        return 0;
    return strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789");
}

/* Zeroed, it is empty. Once memory has run out, additions do nothing and text_check() fails, so a
 * run of additions needs one check. `data` is null-terminated whenever it is not null. */
struct text {
    char *data;
    size_t length, capacity;
    bool failed;
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
__attribute__((format(printf, 2, 3))) void text_format(struct text *text, const char *format, ...);

/* Adds `bytes` as one C string literal, which any compiler reads back exactly. */
void text_add_literal(struct text *text, const void *bytes, size_t length);

/* The reverse, for a literal whose closing quote is known to be there. */
void text_add_unquoted(struct text *text, const char *literal);

/* Adds `item` to a list for a message: "a, b, c". */
void text_add_item(struct text *text, const char *item);

/* Adds each string of a null-terminated array, and a newline after each. */
void text_add_lines(struct text *text, const char *const *strings);

/* Never null, for use in messages. */
const char *text_string(const struct text *text);

/* On failure the text is freed; on success `data` is not null. */
kiln_status text_check(struct text *text);
void text_free(struct text *text);

/* Replaces the text by the rest of a file, which may be a pipe. More than `limit` bytes is
 * KILN_ERR_INVALID, found without reading them all. `name` is for messages. */
kiln_status text_read(struct text *text, int descriptor, const char *name, size_t limit);
kiln_status text_read_file(struct text *text, const char *path, size_t limit);

/* For a small file of the system's. That it is absent leaves the thread's last error alone. */
bool text_read_if_present(struct text *text, const char *path);

#endif
