/* What kernels reach, and what each function needs in order to fail safely.
 *
 * A function *may fail* if it, or one that it calls, has an assert, an array of variable length or
 * a call that can recurse. It then takes two more parameters, and each call of it is followed by a
 * return if it has failed. One that names the program's variables in the dialect is treated so too.
 */
#ifndef KILN_LANG_LOWER_REACH_H
#define KILN_LANG_LOWER_REACH_H

#include "lang/tree/expr.h"

struct function_facts {
    variable_list callees;
    bool may_fail, is_address_taken;
    bool recurses; /* one of its calls closes a cycle */
    size_t order;  /* from 1; a callee's is lower, unless the call closes a cycle */

    /* Of the normalised function. */
    variable_list locals;
    int64_t frame_bytes;
    int64_t stack_bytes; /* with its deepest callee's, short of recursion */

    /* See lang/flow/traits.h. */
    unsigned traits;
    size_t weight;
    bool is_being_inlined;
    bool is_rewritten; /* by lang/threads */
    bool is_unwatched; /* lang/check leaves it as it is */
    bool is_unused;    /* every call of it has been inlined */
};

struct reach {
    variable_list functions; /* by their `order` */
    variable_list statics;   /* as far as cycles allow, each after those that it points to */
    struct variable anyone;  /* stands for the callee of a call through a pointer */
    bool has_variable_arrays, needs_stdlib;
};

/* A function that is used and not defined is foreign, since a cflag= may link it. */
struct reach *reach_find(struct job *job, struct program *program, struct kernel *const *kernels,
                         size_t count);

/* What the address of a function or a static variable is that of. */
struct variable *reach_address_of(struct variable *variable);

/* Whether it takes the context from those parameters, as its function may have no other. */
static inline bool builtin_needs_run(const struct expr *expr)
{
    return expr->kind == EXPR_BUILTIN &&
           (expr->op == BUILTIN_FAIL || (expr->op == BUILTIN_VARIABLES && !expr->a));
}

static inline bool call_may_recurse(const struct variable *caller, const struct variable *callee)
{
    return callee->facts->order >= caller->facts->order;
}

#endif
