/* A file's text as preprocessing tokens. */
#ifndef KILN_LANG_READ_LEXER_H
#define KILN_LANG_READ_LEXER_H

#include "lang/job.h"

/* The kind of a punctuator is its characters: '+', PAIR('+', '=') or TRIPLE('<', '<', '='). */
#define PAIR(a, b) ((a) << 8 | (b))
#define TRIPLE(a, b, c) ((a) << 16 | PAIR(b, c))

enum token_kind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    TOKEN_RAW_STRING, /* only host code has a use for one */
    TOKEN_STRAY,      /* a character that C has no use for, or a quote that is not closed */
    TOKEN_PARAMETER   /* in a macro's body; `length` is its number */
};

struct token {
    int kind : 24;
    bool follows_space : 1, starts_line : 1;
    bool is_spent : 1; /* it named a macro within that macro, so it is never expanded */
    /* A header that was not found might have changed it, or put others before it. */
    bool is_doubtful : 1, follows_doubt : 1;
    uint32_t length;
    const char *text;
    struct name *name; /* of a TOKEN_NAME */
    struct place place;
};

typedef LIST_OF(struct token) token_list;

struct lexer {
    struct job *job;
    const struct origin *origin;
    const char *at;
    uint32_t line;
    bool at_line_start;
    bool in_directive; /* the end of the line is then TOKEN_END */
};

struct lexer lexer_start(struct job *job, const struct origin *origin);
void lexer_next(struct lexer *lexer, struct token *token);

/* The rest of a directive's line, without its TOKEN_END. The lexer then goes on to the next. */
void lexer_rest_of_line(struct lexer *lexer, token_list *out);

/* An origin for text that is not one of the snapshot's files. It borrows `text`. */
const struct origin *origin_of_text(struct job *job, const char *path, const char *text);

/* The spellings of tokens, with one space wherever there was any. */
char *tokens_spell(struct job *job, const struct token *tokens, size_t count);

/* The header's name that `tokens` start with, as struct inclusion has it; or null. It sets *used to
 * the number of its tokens. */
char *tokens_header_name(struct job *job, const struct token *tokens, size_t count, size_t *used);

static inline bool token_is(const struct token *token, const char *name)
{
    return token->kind == TOKEN_NAME && token->name && strcmp(token->name->text, name) == 0;
}

#endif
