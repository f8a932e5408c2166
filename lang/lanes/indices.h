/* Rewritings of a loop over threads that make more of its indices linear or narrower, and fewer of
 * its stores masked. */
#ifndef KILN_LANG_LANES_INDICES_H
#define KILN_LANG_LANES_INDICES_H

#include "lang/flow/flow.h"
#include "lang/threads/build.h"

/* Computes in 32 bits what needs no more, such as an index into an array of known size. The context
 * is the struct lowering. */
struct expr *narrow_indices(void *context, struct expr *expr);

/* A loop's index over a small constant: the gang's first is divided once, and the rest in 32 bits.
 */
void narrow_divisions(struct lowering *l, const struct flow *flow);

/* Where both arms of an `if` end in a store to one place, it makes one store, which needs no mask:
 *
 *     if (c) y[i] = a; else y[i] = b;          y[i] = c ? a : b;
 *
 * Likewise `if (x < least) least = x` becomes a choice, and so a minimum. */
void join_arms(struct lowering *l, struct stmt *body);

/* A pointer that is made with an int index is not linear, since that may wrap. So the two are kept
 * apart, and each access sees the index:
 *
 *     p = a + i;                               base = a;  index = i;
 *     *p = 0;  p += n;                         base[index] = 0;  base += n;
 */
void split_pointers(struct lowering *l, const struct flow *flow);

/* Keeps what a loop stores at one place in a variable. Where arguments overlap it is stored as
 * before:
 *
 *     for (k = 0; k < n; k++)                  s = y[i];
 *         y[i] += a[k];                        for (k = 0; k < n; k++) { s += a[k]; if (aliased)
 * y[i] = s; } y[i] = s;
 */
void keep_accumulators(struct lowering *l, const struct flow *flow);

/* How many iterations a STMT_LANES has, or 0 if that is no constant. */
static inline int64_t lanes_length(const struct stmt *lanes)
{
    return expr_is_constant(lanes->a) && expr_is_constant(lanes->b)
               ? (int64_t)(lanes->b->integer - lanes->a->integer)
               : lanes->length;
}

/* The condition, with a hint for the compiler. */
static inline struct expr *make_nearly_always(struct lowering *l, struct expr *test)
{
    return expr_builtin(l->job, BUILTIN_NEARLY_ALWAYS, &type_int, NULL, &test, 1);
}

/* Cuts a loop into runs within which a quotient is uniform, a remainder is linear, and no linear
 * int wraps as it is widened:
 *
 *     for (i = a; i < b; i++)                  for (s = a; s < b; s += n) {
 *         f(i / w, i % w);                         q = s / w;  r = s % w;  n = min(b - s, w - r);
 *                                                  for (i = s; i < s + n; i++) f(q, r + (i - s));
 *                                              }
 *
 * Returns the STMT_LANES, which is a new one within the old statement if there are runs. One that
 * `may_be_short` has its `length` unless an int wraps, and then starts at 0 if it
 * `starts_at_zero`. */
struct stmt *cut_into_runs(struct lowering *l, struct stmt *stmt, const struct flow *flow);

#endif
