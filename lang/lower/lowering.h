/* What the files of the normaliser share, and the passes after it use to add statements. */
#ifndef KILN_LANG_LOWER_LOWERING_H
#define KILN_LANG_LOWER_LOWERING_H

#include "lang/limits.h"
#include "lang/lower/reach.h"

enum { THREADS_LEFT_OPEN = 0, THREADS_FROM_GRID = -1 };

struct normal_form {
    /* For libtcc, which mistakes the types of truth values and drops code after conditions that
     * fold in part: no ?: is left, a truth value goes to a variable before it is used as a number,
     * and no condition holds a constant. */
    bool is_flat;
    bool has_lanes; /* no ?:, && or || then decides whether memory is read */
    bool checks_stack;
    int threads;       /* of a CPU's block; if they are left open, the dialect's macros stay */
    block_shape shape; /* of any device's; 0 if the grid says */
    const unsigned char *values; /* the parameters' bytes, to be baked; or null */
};

/* A number of bytes that is known only once all functions have been rewritten. */
struct stack_need {
    struct expr *bytes;
    const struct variable *caller, *callee;
};

struct lowering {
    struct job *job;
    struct program *program;
    struct reach *reach;
    struct normal_form form;
    struct variable *baked; /* the parameters */
    struct expr *array_budget;
    LIST_OF(struct stack_need) needs;

    bool is_again; /* the function has been normalised before */
    struct variable *function;
    struct expr *run;         /* the context by which it fails, if it may */
    struct expr *array_bytes; /* that variable-length arrays take at this point */
    struct stmt_list *out;
    struct place place;
    struct expr *old;         /* the value of EXPR_OLD */
    struct label *next_round; /* where `continue` goes, if it cannot stay one */
};

/* Whether the function takes the two parameters by which it fails. */
static inline bool takes_failure_parameters(const struct reach *reach,
                                            const struct variable *function)
{
    return function->facts->may_fail ||
           (function->facts->is_address_taken && reach->anyone.facts->may_fail);
}

/* ---- output.c: adding statements ---- */

struct stmt *add_stmt(struct lowering *l, enum stmt_kind kind, struct expr *a);
void add_assignment(struct lowering *l, struct expr *target, struct expr *value);

/* Statements go to `list` until close_list(), which returns them as a block. */
struct stmt_list *open_list(struct lowering *l, struct stmt_list *list);
struct stmt *close_list(struct lowering *l, struct stmt_list *outer);

void note_local(struct lowering *l, struct variable *variable);
struct expr *new_temporary(struct lowering *l, const struct type *type);

/* A copy of the value as it is now. The second makes none of one that cannot change. */
struct expr *copy_value(struct lowering *l, struct expr *value);
struct expr *keep(struct lowering *l, struct expr *value);

/* kiln_thread_count() on a CPU. */
struct expr *thread_count(struct lowering *l, struct expr *context);

/* Returns 0 from the function, which is what it does when it fails or runs off its end. */
void add_empty_return(struct lowering *l);

/* if (test) { fail with the message, unless it is null; return; } */
void add_failure_if(struct lowering *l, struct expr *test, const char *message);

/* Whether the stack lacks room for `extra` bytes, which may be null, and a call of `callee`. */
struct expr *lacks_stack(struct lowering *l, const struct variable *callee, struct expr *extra);

/* ---- value.c and normalise.c ---- */

/* Each adds the expression's effects. The first returns null for void. */
struct expr *lower_value(struct lowering *l, struct expr *expr);
struct expr *lower_condition(struct lowering *l, struct expr *expr);
void lower_effects(struct lowering *l, struct expr *expr);
void lower_statements(struct lowering *l, const struct stmt *first);

#endif
