#include "apps/reco/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { AT_END = -1, AT_ERROR = -2 };

/* Returns the number of bytes added, or AT_ERROR. */
static int buffer_extend(struct lines *lines)
{
    const ssize_t count = TEMP_FAILURE_RETRY(
        read(lines->descriptor, lines->buffer + lines->end, sizeof lines->buffer - lines->end));
    if (count < 0) {
        say("cannot read %s: %m", lines->name);
        return AT_ERROR;
    }
    lines->end += (size_t)count;
    return (int)count;
}

static int byte_next(struct lines *lines)
{
    if (lines->next == lines->end) {
        lines->next = lines->end = 0;
        const int count = buffer_extend(lines);
        if (count <= 0)
            return count == 0 ? AT_END : AT_ERROR;
    }
    return lines->buffer[lines->next++];
}

/* Only ASCII means anything in a table of numbers, so UTF-16 needs no decoding. */
static int character_next(struct lines *lines)
{
    const int first = byte_next(lines);
    if (lines->encoding == BYTES || first < 0)
        return first;
    const int second = byte_next(lines);
    if (second < 0)
        return second == AT_END ? '?' : second;
    const int unit = lines->encoding == UTF16_BIG ? first << 8 | second : second << 8 | first;
    return unit < 128 ? unit : '?';
}

static bool mark_skip(struct lines *lines, const char *mark)
{
    const size_t length = strlen(mark);
    if (lines->end < length || memcmp(lines->buffer, mark, length) != 0)
        return false;
    lines->next = length;
    return true;
}

bool lines_open(struct lines *lines, const char *path)
{
    const bool is_input = strcmp(path, "-") == 0;
    lines->name = is_input ? "standard input" : path;
    lines->descriptor = is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (lines->descriptor < 0)
        return FAIL("cannot open %s: %m", lines->name);
    struct stat info;
    lines->is_regular = !is_input && fstat(lines->descriptor, &info) == 0 && S_ISREG(info.st_mode);
    lines->number = 0;
    lines->next = lines->end = 0;
    lines->after_return = false;
    int count = 1;
    while (count > 0 && lines->end < 3)
        count = buffer_extend(lines);
    if (count < 0) {
        lines_close(lines);
        return false;
    }
    mark_skip(lines, "\xef\xbb\xbf");
    lines->encoding = mark_skip(lines, "\xff\xfe")   ? UTF16_LITTLE
                      : mark_skip(lines, "\xfe\xff") ? UTF16_BIG
                                                     : BYTES;
    return true;
}

enum reading lines_next(struct lines *lines)
{
    int c = character_next(lines);
    if (c == '\n' && lines->after_return)
        c = character_next(lines);
    if (c == AT_END)
        return READ_END;
    lines->number++;
    size_t length = 0;
    for (; c > 0 && c != '\n' && c != '\r' && length < MAX_LINE; c = character_next(lines))
        lines->text[length++] = (char)c;
    lines->text[length] = '\0';
    lines->length = length;
    lines->after_return = c == '\r';
    if (c == AT_END || c == '\n' || c == '\r')
        return READ_ONE;
    if (c == 0)
        (void)FAIL_HERE(lines, "this is not a text file: it holds a null byte");
    else if (c != AT_ERROR)
        (void)FAIL_HERE(lines, "the line is longer than %d bytes", MAX_LINE);
    return READ_FAILED;
}

void lines_close(struct lines *lines)
{
    close(lines->descriptor);
}
