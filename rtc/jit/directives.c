#include "rtc/jit/directives.h"

#include "base/common.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\f\v"

kiln_status directives_normalize(struct text *text, const char *name)
{
    const bool utf16 = starts_with(text->data, "\xff\xfe") || starts_with(text->data, "\xfe\xff");
    if (utf16 || memchr(text->data, '\0', text->length))
        return FAIL(KILN_ERR_INVALID, "%s is %s: save it as UTF-8", name,
                    utf16 ? "UTF-16" : "not text, or is UTF-16");
    const char *in = text->data + (starts_with(text->data, "\xef\xbb\xbf") ? 3 : 0);
    char *out = text->data;
    while (*in) {
        const char c = *in++;
        if (c == '\r') {
            in += in[0] == '\r' && in[1] == '\n'; /* CR CR LF: CRLF converted twice */
            in += *in == '\n';
        } else if (c == '\\') {
            const char *after = in + strspn(in, BLANKS);
            in = *after == '\n' || *after == '\r' ? after : in;
        }
        *out++ = (char)(c == '\r' ? '\n' : c);
    }
    text->length = (size_t)(out - text->data);
    text_add(text, "\n\n"); /* two, in case the last line is continued */
    return text_check(text);
}

size_t identifier_length(const char *text)
{
    if (*text >= '0' && *text <= '9')
        return 0;
    return strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789");
}

struct scanner {
    const char *text, *at, *name;
    long line;
    struct text clean; /* the logical line, unspliced and with a space for each comment */
    bool open_quote;   /* whether it ends within a quote */
    struct directives *found;
    size_t capacity, earlier;
    long depth, opened_at;

    /* An include guard is #ifndef X on the first line that is not blank, #define X within it, and
     * its #endif on the last. */
    char *guard;
    long lines_seen;
    bool guard_defined, guard_closed;
};

/* The next character, after any line continuations. */
static char peek(struct scanner *scanner)
{
    for (; scanner->at[0] == '\\' && scanner->at[1] == '\n'; scanner->at += 2)
        scanner->line++;
    return *scanner->at;
}

static char take(struct scanner *scanner)
{
    const char c = peek(scanner);
    scanner->at += c != '\0';
    scanner->line += c == '\n';
    return c;
}

static kiln_status skip_comment(struct scanner *scanner)
{
    const long line = scanner->line;
    if (take(scanner) == '/') {
        while (peek(scanner) != '\n' && peek(scanner) != '\0')
            take(scanner);
        return KILN_OK;
    }
    for (char c = take(scanner); c != '*' || peek(scanner) != '/'; c = take(scanner))
        if (c == '\0')
            return FAIL(KILN_ERR_COMPILE, "%s:%ld: unterminated comment", scanner->name, line);
    take(scanner);
    return KILN_OK;
}

/* A quote that is never closed, as in the prose of an #if 0, ends with its line. */
static kiln_status read_line(struct scanner *scanner)
{
    char quote = 0;
    bool escaped = false;
    scanner->clean.length = 0;
    text_add(&scanner->clean, "");
    for (char c = take(scanner); c != '\n' && c != '\0'; c = take(scanner)) {
        if (quote) {
            quote = (char)(c == quote && !escaped ? 0 : quote);
            escaped = c == '\\' && !escaped;
        } else if (c == '"' || c == '\'') {
            quote = c;
        } else if (c == '/' && (peek(scanner) == '*' || peek(scanner) == '/')) {
            TRY(skip_comment(scanner));
            c = ' ';
        }
        /* Of other lines than directives, it only matters that they are not blank. */
        if (scanner->clean.length > 0 ? scanner->clean.data[0] == '#' : !strchr(BLANKS, c))
            text_append(&scanner->clean, &c, 1);
    }
    scanner->open_quote = quote != 0;
    return text_check(&scanner->clean);
}

/* Moves past `word` and the blanks after it, if it is next. */
static bool accept_word(const char **rest, const char *word)
{
    const size_t length = strlen(word);
    if (strncmp(*rest, word, length) != 0 ||
        (identifier_length(word) > 0 && identifier_length(*rest) != length))
        return false;
    *rest += length + strspn(*rest + length, BLANKS);
    return true;
}

/* The X of `ifndef X` or `if !defined(X)`, as a new string; else null. */
static char *negated_macro(const char *rest)
{
    if (!accept_word(&rest, "ifndef") &&
        !(accept_word(&rest, "if") && accept_word(&rest, "!") && accept_word(&rest, "defined")))
        return NULL;
    accept_word(&rest, "(");
    const size_t length = identifier_length(rest);
    const bool alone = length > 0 && rest[length + strspn(rest + length, BLANKS ")")] == '\0';
    return alone ? strndup(rest, length) : NULL;
}

static kiln_status add(struct scanner *scanner, struct directive *directive,
                       enum directive_kind kind, const char *operand, size_t length)
{
    struct directives *found = scanner->found;
    if (scanner->earlier + found->count == DIRECTIVES_MAX)
        return FAIL(KILN_ERR_INVALID,
                    "%s:%ld: past the limit of %zu lines that are an #if, #include, #undef or the "
                    "like, or leave a quote open",
                    scanner->name, directive->line, DIRECTIVES_MAX);
    if (found->count == scanner->capacity) {
        scanner->capacity = 2 * scanner->capacity + 8;
        struct directive *items = reallocarray(found->items, scanner->capacity, sizeof *items);
        if (!items)
            return FAIL_NO_MEMORY();
        found->items = items;
    }
    directive->kind = kind;
    directive->operand = strndup(operand, length);
    found->items[found->count++] = *directive;
    return directive->operand ? KILN_OK : FAIL_NO_MEMORY();
}

static kiln_status refuse(struct scanner *scanner, struct directive *directive, const char *why)
{
    return add(scanner, directive, DIRECTIVE_REFUSED, why, strlen(why));
}

static kiln_status add_include(struct scanner *scanner, struct directive *directive,
                               const char *rest)
{
    const char *end = *rest == '"' || *rest == '<' ? strchr(rest + 1, *rest == '"' ? '"' : '>') : 0;
    if (!end || end == rest + 1)
        return refuse(scanner, directive, "an include needs a literal file name, not a macro");
    return add(scanner, directive, DIRECTIVE_INCLUDE, rest, (size_t)(end - rest));
}

/* `word` is the directive's name. */
static kiln_status add_conditional(struct scanner *scanner, struct directive *directive,
                                   const char *word)
{
    const char *test = strstr(word, "__has_include");
    if (test && accept_word(&test, "__has_include") && accept_word(&test, "(") && *test == '"')
        return FAIL(KILN_ERR_COMPILE, "%s:%ld: __has_include works only for <system> headers",
                    scanner->name, directive->line);
    if (word[0] == 'i') {
        if (scanner->depth++ == 0)
            scanner->opened_at = directive->line;
        if (scanner->lines_seen == 1)
            scanner->guard = negated_macro(word);
        return add(scanner, directive, DIRECTIVE_IF, "", 0);
    }
    if (scanner->depth == 0)
        return FAIL(KILN_ERR_COMPILE, "%s:%ld: #%.*s without #if", scanner->name, directive->line,
                    (int)identifier_length(word), word);
    const bool closes = word[1] == 'n';
    scanner->guard_closed |= scanner->depth == 1;
    scanner->depth -= closes;
    return add(scanner, directive, closes ? DIRECTIVE_ENDIF : DIRECTIVE_ELSE, "", 0);
}

static kiln_status classify(struct scanner *scanner, struct directive *directive, const char *rest)
{
    static const char *const conditionals[] = {"if",      "ifdef",    "ifndef", "elif",
                                               "elifdef", "elifndef", "else",   "endif"};
    const char *word = rest;
    for (size_t i = 0; i < COUNT_OF(conditionals); i++)
        if (accept_word(&rest, conditionals[i]))
            return add_conditional(scanner, directive, word);
    if (accept_word(&rest, "include"))
        return add_include(scanner, directive, rest);
    if (accept_word(&rest, "include_next") || accept_word(&rest, "import"))
        return refuse(scanner, directive, "only a plain include is supported");
    if (accept_word(&rest, "undef"))
        return add(scanner, directive, DIRECTIVE_UNDEF, rest, identifier_length(rest));
    if (accept_word(&rest, "line") || (*rest >= '0' && *rest <= '9'))
        return add(scanner, directive, DIRECTIVE_LINE, rest, strlen(rest));
    if (accept_word(&rest, "pragma"))
        return accept_word(&rest, "once") ? add(scanner, directive, DIRECTIVE_ONCE, "", 0)
                                          : KILN_OK;
    if (scanner->guard && scanner->depth == 1 && accept_word(&rest, "define"))
        scanner->guard_defined |= accept_word(&rest, scanner->guard);
    return KILN_OK;
}

static kiln_status scan(struct scanner *scanner)
{
    while (*scanner->at) {
        struct directive directive = {.start = (size_t)(scanner->at - scanner->text),
                                      .line = scanner->line};
        TRY(read_line(scanner));
        if (scanner->clean.length == 0)
            continue;
        scanner->lines_seen++;
        if (scanner->guard_closed)
            scanner->guard_defined = false;
        directive.end = (size_t)(scanner->at - scanner->text);
        directive.next_line = scanner->line;
        const char *rest = scanner->clean.data;
        if (accept_word(&rest, "#"))
            TRY(classify(scanner, &directive, rest));
        else if (scanner->open_quote) /* libtcc trips on it even in a branch that it skips */
            TRY(refuse(scanner, &directive, "a quote is not closed on its line"));
    }
    if (scanner->depth > 0)
        return FAIL(KILN_ERR_COMPILE, "%s:%ld: #if without #endif", scanner->name,
                    scanner->opened_at);
    return KILN_OK;
}

static void mark_conditional(struct directives *directives)
{
    long depth = directives->guard ? -1 : 0;
    for (size_t i = 0; i < directives->count; i++) {
        struct directive *directive = &directives->items[i];
        depth += directive->kind == DIRECTIVE_IF;
        directive->conditional = depth > 0;
        depth -= directive->kind == DIRECTIVE_ENDIF;
    }
}

kiln_status directives_find(struct directives *out, const struct text *text, const char *name,
                            size_t earlier)
{
    *out = (struct directives){0};
    struct scanner scanner = {.text = text->data,
                              .at = text->data,
                              .name = name,
                              .line = 1,
                              .found = out,
                              .earlier = earlier};
    const kiln_status status = scan(&scanner);
    text_free(&scanner.clean);
    if (scanner.guard_defined)
        out->guard = scanner.guard;
    else
        free(scanner.guard);
    if (status == KILN_OK)
        mark_conditional(out);
    else
        directives_free(out);
    return status;
}

void directives_free(struct directives *directives)
{
    for (size_t i = 0; i < directives->count; i++)
        free(directives->items[i].operand);
    free(directives->items);
    free(directives->guard);
    *directives = (struct directives){0};
}
