/* Rewritings of an unfolded kernel that spare its threads memory. */
#ifndef KILN_LANG_THREADS_SIMPLIFY_H
#define KILN_LANG_THREADS_SIMPLIFY_H

#include "lang/flow/flow.h"
#include "lang/threads/build.h"

/* Copies small structs number by number, and makes a variable of each part of a struct or an array
 * that is reached only at fixed places. Each part can then be uniform by itself, or lie in a
 * vector:
 *
 *     struct point p = in[i];  d = p.x;       p_0 = in[i].x;  p_4 = in[i].y;  d = p_0;
 */
void split_aggregates(struct lowering *l, struct stmt *root);

/* Computes an index anew wherever it is used, if it follows from the thread's number in a few
 * steps. It then needs no array, and is seen to be linear in each region:
 *
 *     i = block * 256 + tid; ... a[i]         base = block * 256; ... a[base + tid]
 *
 * Returns whether it has changed anything. */
bool recompute_indices(struct lowering *l, const struct flow *flow);

/* Runs a loop that strides over the grid round by round for the whole block, so that memory is read
 * in long pieces:
 *
 *     for (i = first + tid; i < n; i += all)      for (at = first; at < n; at += all)
 *         f(i);                                       { if (tid < n - at) f(at + tid); (meet) }
 *
 * Returns whether it has changed anything. */
bool turn_strided_loops(struct lowering *l, const struct flow *flow);

#endif
