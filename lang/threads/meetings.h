/* Barriers and collectives. Each thread leaves its operand in an array, one call does the work of
 * the whole block, and each takes its result:
 *
 *     s = kiln_warp_sum(x);      values[tid] = x;  kiln_meet_(..., values, ...);  s = values[tid];
 */
#ifndef KILN_LANG_THREADS_MEETINGS_H
#define KILN_LANG_THREADS_MEETINGS_H

#include "lang/threads/build.h"

/* The enum kiln_kind_ of a number. */
int meeting_kind(const struct type *type);

/* These two return the result, or null for a barrier. */
struct expr *add_meeting(struct lowering *l, struct expr *collective);
struct expr *meeting_of_one(struct lowering *l, struct expr *collective);

/* A meeting of each warp that needs no call. `op` is an enum kiln_meeting_. */
void add_warp_barrier(struct lowering *l, int op);

/* Completes a statement from add_meeting(), for the threads whose element of `states` is `state`,
 * or for all if the array is null. */
void add_meeting_call(struct lowering *l, const struct stmt *meeting, struct expr *states,
                      struct expr *state);

#endif
