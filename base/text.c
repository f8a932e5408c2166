#include "base/text.h"

#include "base/common.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Makes room for `extra` bytes and a null. */
static bool reserve(struct text *text, size_t extra)
{
    if (text->failed)
        return false;
    if (text->data && extra < text->capacity - text->length)
        return true;
    const size_t capacity = MAX(2 * text->capacity, text->length + extra + 64);
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    data[text->length] = '\0';
    text->data = data;
    text->capacity = capacity;
    return true;
}

void text_append(struct text *text, const char *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    if (length > 0)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_format(struct text *text, const char *format, ...)
{
    char *piece = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&piece, format, arguments);
    va_end(arguments);
    if (length < 0) {
        text->failed = true;
        return;
    }
    text_append(text, piece, (size_t)length);
    free(piece);
}

void text_add_literal(struct text *text, const void *bytes, size_t length)
{
    const unsigned char *source = bytes;
    if (!reserve(text, 4 * length + 2))
        return;
    char *out = text->data + text->length;
    *out++ = '"';
    for (size_t i = 0; i < length; i++) {
        const unsigned char c = source[i];
        if (c == '\n' || c == '"' || c == '\\') {
            *out++ = '\\';
            *out++ = (char)(c == '\n' ? 'n' : c);
        } else if (c >= ' ' && c <= '~' && c != '?') { /* ?? could start a trigraph */
            *out++ = (char)c;
        } else {
            *out++ = '\\';
            *out++ = (char)('0' + (c >> 6));
            *out++ = (char)('0' + (c >> 3 & 7));
            *out++ = (char)('0' + (c & 7));
        }
    }
    *out++ = '"';
    *out = '\0';
    text->length = (size_t)(out - text->data);
}

void text_add_unquoted(struct text *text, const char *literal)
{
    for (const char *c = literal + 1; *c != '"'; c++) {
        char byte = *c;
        if (*c == '\\' && strspn(c + 1, "01234567") >= 3) {
            byte = (char)((c[1] - '0') << 6 | (c[2] - '0') << 3 | (c[3] - '0'));
            c += 3;
        } else if (*c == '\\') {
            c++;
            byte = (char)(*c == 'n' ? '\n' : *c);
        }
        text_append(text, &byte, 1);
    }
}

void text_add_item(struct text *text, const char *item)
{
    if (text->length > 0)
        text_add(text, ", ");
    text_add(text, item);
}

void text_add_lines(struct text *text, const char *const *strings)
{
    for (; *strings; strings++) {
        text_add(text, *strings);
        text_add(text, "\n");
    }
}

const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

kiln_status text_check(struct text *text)
{
    if (reserve(text, 0))
        return KILN_OK;
    text_free(text);
    return FAIL_NO_MEMORY();
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

kiln_status text_read(struct text *text, int descriptor, const char *name, size_t limit)
{
    text_free(text);
    while (reserve(text, 4 * KIB)) {
        const size_t room = text->capacity - text->length - 1;
        const ssize_t got = read(descriptor, text->data + text->length, room);
        if (got == 0)
            break;
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0 || text->length + (size_t)got > limit) {
            const kiln_status status =
                got < 0 ? FAIL_SYSTEM("cannot read %s: %m", name)
                        : FAIL(KILN_ERR_INVALID, "%s is larger than the limit of %zu bytes", name,
                               limit);
            text_free(text);
            return status;
        }
        text->length += (size_t)got;
        text->data[text->length] = '\0';
    }
    return text_check(text);
}

kiln_status text_read_file(struct text *text, const char *path, size_t limit)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        const bool absent = errno == ENOENT || errno == ENOTDIR;
        return FAIL(absent ? KILN_ERR_NOT_FOUND : KILN_ERR_IO, "cannot open %s: %m", path);
    }
    const kiln_status status = text_read(text, descriptor, path, limit);
    close(descriptor);
    return status;
}

bool text_read_if_present(struct text *text, const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool done = text_read(text, descriptor, path, MIB) == KILN_OK;
    close(descriptor);
    return done;
}
