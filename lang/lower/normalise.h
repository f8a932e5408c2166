/* Fixes the order of evaluation, and leaves only shapes that every compiler reads alike.
 *
 * Afterwards an expression has no effects, and a statement has one at most:
 *
 *     out[i++] = f(&n) + n;        t1 = i; i = t1 + 1; t2 = f(&n); out[t1] = t2 + n;
 *     x = c ? g() : 0;             if (c) t3 = g(); else t3 = 0;  x = t3;
 *
 * So a STMT_EXPR is an assignment, a call or a builtin, and a call or a builtin with effects stands
 * alone or as all of an assignment's value. EXPR_COMMA, EXPR_OLD and EXPR_BLOCK are gone, as are
 * calls of the source's own functions with `...`. A loop's step is a list of STMT_EXPR. */
#ifndef KILN_LANG_LOWER_NORMALISE_H
#define KILN_LANG_LOWER_NORMALISE_H

#include "lang/lower/reach.h"

/* Of the 6 MiB that a block is sure to have. The rest is for the C library and for signals. */
#define STACK_BUDGET ((int64_t)(5 * MIB + 512 * KIB))

struct normal_form {
    /* For libtcc, which mistakes the types of truth values and drops code after conditions that
     * fold in part: no ?: is left, a truth value goes to a variable before it is used as a number,
     * and no condition holds a constant. A block has one thread. */
    bool is_flat;
    bool checks_stack;
    const unsigned char *values; /* the parameters' bytes, to be baked; or null */
};

/* Rewrites all that is reached. Returns how many bytes of variable-length arrays a block may have.
 */
int64_t normalise(struct job *job, struct program *program, struct reach *reach,
                  struct normal_form form);

/* Whether the function takes the two parameters by which it fails. */
bool takes_failure_parameters(const struct reach *reach, const struct variable *function);

#endif
