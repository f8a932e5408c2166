/* Reading tokens, and failing. */
#include "lang/parse/parser.h"

#include <stdio.h>

static void fetch(struct parser *p, struct token *token)
{
    do {
        if (p->cursor.library)
            lexer_next(p->cursor.library, token);
        else
            preprocessor_next(&p->pp, token);
    } while (keyword_of(token) == KEYWORD_EXTENSION);
}

struct token advance(struct parser *p)
{
    struct cursor *cursor = &p->cursor;
    const int kind = cursor->token.kind;
    cursor->previous = cursor->token;
    cursor->braces += (kind == '{') - (kind == '}');
    cursor->brackets += (kind == '(' || kind == '[') - (kind == ')' || kind == ']');
    if (cursor->copy)
        LIST_ADD(p->job, cursor->copy, cursor->token);
    if (cursor->next)
        cxx_step(p);
    else if (cursor->has_ahead)
        cursor->token = cursor->ahead;
    else
        fetch(p, &cursor->token);
    cursor->has_ahead = false;
    return cursor->previous;
}

const struct token *peek(struct parser *p)
{
    if (p->cursor.next)
        return at(p, TOKEN_END) ? &p->cursor.token : p->cursor.next;
    if (!p->cursor.has_ahead)
        fetch(p, &p->cursor.ahead);
    p->cursor.has_ahead = true;
    return &p->cursor.ahead;
}

bool accept_token(struct parser *p, int kind)
{
    if (!at(p, kind))
        return false;
    advance(p);
    return true;
}

bool accept_keyword(struct parser *p, enum keyword keyword)
{
    return keyword_of(&p->cursor.token) == keyword && accept_token(p, TOKEN_NAME);
}

/* Just past the last token, if the file has it there. */
static struct place after_previous(const struct parser *p)
{
    const struct token *previous = &p->cursor.previous;
    struct place place = previous->place;
    if (place.origin && previous->text == place.origin->file->text.data + place.offset)
        place.offset += previous->length;
    return place;
}

void expect(struct parser *p, int kind)
{
    if (accept_token(p, kind))
        return;
    const char what[] = {'\'', (char)kind, '\'', '\0'};
    if (kind != ';' || !p->cursor.token.starts_line || at(p, TOKEN_STRAY) || p->is_quiet)
        fail_expected(p, what);
    /* All that lacks is the semicolon at the end of a line. */
    report_error(p->job, after_previous(p), "expected ';'");
}

struct token expect_name(struct parser *p)
{
    if (!at(p, TOKEN_NAME) || keyword_of(&p->cursor.token))
        fail_expected(p, "a name");
    return advance(p);
}

void skip_brackets(struct parser *p)
{
    const long depth = p->cursor.braces + p->cursor.brackets;
    do {
        if (at(p, TOKEN_END))
            fail_expected(p, "a closing bracket");
        advance(p);
    } while (p->cursor.braces + p->cursor.brackets > depth);
}

/* Whether a new statement or declaration is likely to follow a closing brace. */
static bool starts_afresh(struct parser *p)
{
    const enum keyword keyword = keyword_of(&p->cursor.token);
    return keyword != KEYWORD_ELSE && !at(p, ',') && !at(p, ')') &&
           (keyword || p->cursor.token.starts_line);
}

void skip_statement(struct parser *p, long braces, long brackets)
{
    struct cursor *cursor = &p->cursor;
    cursor->copy = NULL;
    while (!at(p, TOKEN_END) && !(at(p, '}') && cursor->braces <= braces && braces > 0)) {
        const struct token passed = advance(p);
        /* It may be what the statement was to declare. */
        if (passed.name)
            passed.name->was_reported = true;
        if (cursor->braces > braces)
            continue;
        if (passed.kind == '}' && starts_afresh(p))
            break;
        if (passed.kind == ';' && (cursor->brackets <= brackets || cursor->token.starts_line) &&
            keyword_of(&cursor->token) != KEYWORD_ELSE)
            break;
    }
    cursor->braces = braces;
    cursor->brackets = brackets;
}

void fail_quietly(struct parser *p)
{
    longjmp(*p->around.recovery, 1);
}

void fail(struct parser *p, struct place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    place = place.origin ? place : here(p);
    if (!p->is_quiet)
        report_error_v(p->job, p->cxx ? cxx_blame(p, place) : place, format, arguments);
    va_end(arguments);
    fail_quietly(p);
}

void fail_expected(struct parser *p, const char *what)
{
    const struct token *token = &p->cursor.token;
    const int shown = (int)MIN(token->length, 40);
    if (token->kind == TOKEN_END)
        fail(p, after_previous(p), "expected %s at the end of the source", what);
    if (token->kind != TOKEN_STRAY)
        fail(p, token->place, "expected %s before '%.*s'", what, shown, token->text);
    if (memchr(token->text, '"', token->length) || memchr(token->text, '\'', token->length))
        fail(p, token->place, "this quote is not closed on its line");
    if (token->length > 1)
        fail(p, token->place, "stray '%.*s': type a plain space, dash or quote in its place", shown,
             token->text);
    fail(p, token->place,
         token->text[0] > ' ' && token->text[0] < 127 ? "stray '%c'" : "stray byte 0x%02x",
         (unsigned char)token->text[0]);
}

void note_foreign(struct parser *p, struct place place, const char *what)
{
    if (p->cxx)
        cxx_note_lack(p, place, what);
    if (p->job->is_cuda)
        fail(p, place, "Kiln does not support %s", what);
    report_foreign(p->job, place, "Kiln does not read %s", what);
}

void fail_foreign(struct parser *p, struct place place, const char *what)
{
    note_foreign(p, place, what);
    fail(p, place, "Kiln cannot read %s in what a kernel's or a parameter's declaration needs",
         what);
}

void nest(struct parser *p)
{
    if (++p->around.nesting > MAX_NESTING)
        refuse_limit(p->job, here(p),
                     "brackets, blocks or operators are nested too deeply: the limit is %d",
                     MAX_NESTING);
}

void unnest(struct parser *p)
{
    p->around.nesting--;
}
