#include "rtc/jit/once.h"

#include "base/common.h"
#include "rtc/jit/directives.h"

#include <string.h>

#define ONCE "KILN_ONCE"

/* Past a comment, a literal, a name, a line's continuation, or else one character. */
static const char *skip_token(const char *text)
{
    if (starts_with(text, "/*") && strstr(text + 2, "*/"))
        return strstr(text + 2, "*/") + 2;
    if (starts_with(text, "//"))
        return strchrnul(text, '\n');
    if (*text != '"' && *text != '\'')
        return text + (starts_with(text, "\\\n") ? 2 : MAX(1, identifier_length(text)));
    const char *end = text + 1;
    while (*end && *end != *text && *end != '\n')
        end += *end == '\\' && end[1] ? 2 : 1;
    return end + (*end == *text);
}

static bool is_word(const char *text, const char *word)
{
    return identifier_length(text) == strlen(word) && starts_with(text, word);
}

static const char *skip_blanks(const char *text, bool in_directive)
{
    while ((*text && strchr(in_directive ? " \t\f\v\\" : " \t\f\v\\\n", *text)) ||
           starts_with(text, "/*") || starts_with(text, "//"))
        text = skip_token(text);
    return text;
}

/* What starts a statement in capitals may be a macro for a `break`. */
static bool may_hide_a_jump(const char *text)
{
    return *text >= 'A' && *text <= 'Z' && !starts_with(text, "KILN_");
}

/* Whether what follows a `;` or a `}` is plainly no part of an `if` before it. */
static bool ends_branches(const char *text)
{
    return *text == '}' || (identifier_length(text) > 0 && !may_hide_a_jump(text) &&
                            !is_word(text, "else") && !is_word(text, "while"));
}

/* Whether a statement's end is plain to see, and it leaves no loop. Going past the end does no
 * harm. */
static bool is_simple(const char *text, bool in_directive)
{
    bool at_start = true, has_branches = false;
    for (int depth = 0; *text && *text != '#' && *text != '\n' && depth >= 0;) {
        if (is_word(text, "break") || is_word(text, "continue") ||
            (at_start && may_hide_a_jump(text)))
            return false;
        has_branches |= is_word(text, "if") || *text == '{';
        depth += !!strchr("({", *text) - !!strchr(")}", *text);
        at_start = has_branches && (strchr(";{}):", *text) || is_word(text, "else"));
        const bool ends = depth == 0 && strchr(";}", *text);
        text = skip_blanks(skip_token(text), in_directive);
        if (ends && (!has_branches || ends_branches(text)))
            return true;
    }
    return false;
}

/* Writes the macro at `text`, and returns where the text goes on. Lines keep their numbers. */
static const char *write_once(const char *text, bool in_directive, struct text *out)
{
    const char *end = text + strlen(ONCE), *body = skip_blanks(end, in_directive);
    if (*body != '{') {
        text_add(out, is_simple(body, in_directive) ? ONCE "_LOOP_" : ONCE);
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
    bool in_directive = false;
    for (const char *text = text_string(&plain); *text;) {
        in_directive = *text == '#' || (in_directive && *text != '\n');
        if (is_word(text, ONCE)) {
            text = write_once(text, in_directive, out);
        } else {
            const char *end = skip_token(text);
            text_append(out, text, (size_t)(end - text));
            text = end;
        }
    }
    text_free(&plain);
}
