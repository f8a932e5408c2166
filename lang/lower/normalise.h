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

#include "lang/lower/lowering.h"

/* Of the 6 MiB that a block is sure to have. The rest is for the C library and for signals. */
#define STACK_BUDGET ((int64_t)(5 * MIB + 512 * KIB))

/* Rewrites all that is reached. The later passes go on with what it returns. */
struct lowering *normalise(struct job *job, struct program *program, struct reach *reach,
                           struct normal_form form);

/* Puts a function that another pass has changed back into the flat form, if that is wanted. */
void normalise_again(struct lowering *l, struct variable *function);

int64_t frame_bytes_of(const struct variable *function);

/* After the last pass: fills in the checks of the stack, and refuses frames that are too large.
 * Returns how many bytes of variable-length arrays a block may have. */
int64_t measure_stacks(struct lowering *l);

#endif
