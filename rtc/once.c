#include "rtc/once.h"

#include "base/common.h"
#include "rtc/directives.h"

#include <string.h>

#define ONCE "KILN_ONCE"

/* Past white space, continued lines and comments. */
static const char *skip_blanks(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\f\v\n\\");
        const char *end = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
        if (end)
            text = end + 2;
        else if (strncmp(text, "//", 2) == 0)
            text = strchrnul(text, '\n');
        else
            return text;
    }
}

/* Whether a statement ends at its first semicolon, and leaves no loop. */
static bool is_simple(const char *text)
{
    static const char *const keywords[] = {"if", "break", "continue"};
    for (; *text && !strchr(";{#", *text); text += MAX(1, identifier_length(text)))
        for (size_t i = 0; i < COUNT_OF(keywords); i++)
            if (identifier_length(text) == strlen(keywords[i]) &&
                strncmp(text, keywords[i], strlen(keywords[i])) == 0)
                return false;
    return *text == ';';
}

/* Writes the macro at `text`, and returns where the text goes on. Lines keep their numbers. */
static const char *write_once(const char *text, struct text *out)
{
    const char *end = text + strlen(ONCE), *body = skip_blanks(end);
    if (*body != '{') {
        text_add(out, is_simple(body) ? ONCE "_LOOP_" : ONCE);
        return end;
    }
    text_add(out, ONCE "_BRACE_ ");
    text_append(out, end, (size_t)(body - end));
    return body + 1;
}

void once_write_marked(const struct source *source, struct text *out)
{
    struct text plain = {0};
    source_write(source, &plain);
    out->failed |= plain.failed;
    for (const char *text = text_string(&plain); *text;) {
        const size_t length = MAX(1, identifier_length(text));
        if (length == strlen(ONCE) && strncmp(text, ONCE, length) == 0) {
            text = write_once(text, out);
        } else {
            text_append(out, text, length);
            text += length;
        }
    }
    text_free(&plain);
}
