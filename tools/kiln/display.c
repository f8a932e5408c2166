#include "tools/kiln/display.h"

#include "base/error.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

struct glyph {
    size_t bytes;
    int width; /* -1 if it is not to be shown */
};

/* These count as printable, but reorder the text around them. */
static bool sets_direction(wchar_t code)
{
    return code == 0x61c || code == 0x200e || code == 0x200f ||
           (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static struct glyph glyph_at(const char *bytes, size_t length)
{
    static locale_t utf8;
    if (*bytes >= ' ' && *bytes <= '~')
        return (struct glyph){1, 1};
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t previous = uselocale(utf8);
    wchar_t code = 0;
    const size_t used = mbrtowc(&code, bytes, length, &(mbstate_t){0});
    const int width = used == 0 || used > length || sets_direction(code) ? -1 : wcwidth(code);
    uselocale(previous);
    return (struct glyph){width < 0 ? 1 : used, width};
}

struct escape {
    char text[8];
};

static struct escape escape(char byte)
{
    struct escape out = {{'\\', (char)(byte == '\n' ? 'n' : byte == '\t' ? 't' : 0)}};
    if (!out.text[1])
        snprintf(out.text, sizeof out.text, "\\%03o", (unsigned char)byte);
    return out;
}

void display_add(struct text *out, const char *format, va_list arguments)
{
    char *line = NULL;
    const int length = vasprintf(&line, format, arguments);
    if (length < 0) {
        out->failed = true;
        return;
    }
    for (const char *string = line, *end = line + length; string < end;) {
        const struct glyph glyph = glyph_at(string, (size_t)(end - string));
        if (glyph.width < 0)
            text_add(out, escape(*string).text);
        else
            text_append(out, string, glyph.bytes);
        string += glyph.bytes;
    }
    free(line);
}

kiln_status display_print_line(const char *format, ...)
{
    struct text line = {0};
    va_list arguments;
    va_start(arguments, format);
    display_add(&line, format, arguments);
    va_end(arguments);
    TRY(text_check(&line));
    puts(line.data);
    text_free(&line);
    return KILN_OK;
}

void display_print(const char *bytes, size_t length, FILE *out)
{
    size_t printed = 0;
    for (size_t i = 0; i < length;) {
        const struct glyph glyph = glyph_at(bytes + i, length - i);
        if (glyph.width < 0 && bytes[i] != '\n' && bytes[i] != '\t') {
            fwrite(bytes + printed, 1, i - printed, out);
            printed = i + 1;
            if (bytes[i] != '\r' || printed == length || bytes[printed] != '\n')
                fputs(escape(bytes[i]).text, out);
        }
        i += glyph.bytes;
    }
    fwrite(bytes + printed, 1, length - printed, out);
    if (length > 0 && bytes[length - 1] != '\n')
        fputc('\n', out);
}

size_t display_width(const char *shown)
{
    size_t width = 0;
    for (const char *end = shown + strlen(shown); shown < end;) {
        const struct glyph glyph = glyph_at(shown, (size_t)(end - shown));
        width += (size_t)glyph.width;
        shown += glyph.bytes;
    }
    return width;
}

const char *display_tail(const char *shown, size_t width)
{
    const char *end = shown + strlen(shown);
    for (size_t left = display_width(shown); left > width;) {
        const struct glyph glyph = glyph_at(shown, (size_t)(end - shown));
        left -= (size_t)glyph.width;
        shown += glyph.bytes;
    }
    return shown;
}
