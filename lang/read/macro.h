/* Defining macros, and expanding them. */
#ifndef KILN_LANG_READ_MACRO_H
#define KILN_LANG_READ_MACRO_H

#include "lang/read/lexer.h"

#define MACRO_MAX_STEPS ((size_t)1 << 24) /* a step reads or writes one token */
#define MACRO_MAX_DEPTH 2000              /* of calls in arguments */

/* Macros that are not their bodies alone. */
enum macro_kind { MACRO_PLAIN, MACRO_FILE, MACRO_FILE_NAME, MACRO_LINE, MACRO_COUNTER, MACRO_TIER };

struct macro {
    enum macro_kind kind;
    int parameters; /* -1 without brackets */
    bool is_variadic, is_expanding;
    bool is_doubtful; /* see struct token */
    const struct token *body;
    size_t length;
};

/* Tokens that come before those of the files: a macro's result, or a list that is read alone. */
struct expansion {
    token_list tokens;
    size_t next;
    struct macro *macro;
    bool stands_alone; /* its end is TOKEN_END */
};

struct expander {
    struct job *job;
    void (*read)(struct expander *expander, struct token *token); /* from the files */
    LIST_OF(struct expansion) stack;
    size_t steps, tier_tests;
    int depth, counter;
    bool is_in_doubt, has_passed_doubt; /* for the next token */
};

/* `line` is what follows #define. */
void macro_define(struct job *job, const token_list *line, struct place directive);

void expander_next(struct expander *expander, struct token *token);
void expander_next_unexpanded(struct expander *expander, struct token *token);

/* Makes a copy of `tokens` the next to be read. If they stand alone, expander_pop() ends them. */
void expander_push(struct expander *expander, const struct token *tokens, size_t count, bool alone);
void expander_pop(struct expander *expander);

/* Adds the expansion of `tokens`, read alone, to `out`. */
void expander_expand(struct expander *expander, const struct token *tokens, size_t count,
                     token_list *out);

/* Counts work against MACRO_MAX_STEPS. */
void expander_spend(struct expander *expander, size_t steps, struct place place);

#endif
