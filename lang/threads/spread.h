/* Gives each thread or lane its own copy of a variable, within one array. Where it can, it puts the
 * copies of an element side by side, so that a vector holds them:
 *
 *     float sum[4];  sum[k]          becomes          places[k * count + index]
 */
#ifndef KILN_LANG_THREADS_SPREAD_H
#define KILN_LANG_THREADS_SPREAD_H

#include "lang/flow/flow.h"
#include "lang/threads/build.h"

struct spreading {
    struct lowering *l;
    const struct flow *flow;
    int64_t count;
    struct expr *index; /* a long */
};

/* Of the array that `count` copies need. */
int64_t spread_bytes(const struct variable *variable, int64_t count);
int spread_alignment(const struct variable *variable);

/* The address of a new such array on the stack. */
struct expr *spread_on_stack(struct lowering *l, const struct variable *variable, int64_t count);

/* One copy as a whole, in the array at the variable's `places`. */
struct expr *spread_object(const struct spreading *spreading, const struct variable *variable);

/* Rewrites the accesses to each variable that `crosses`. The context is a struct spreading. */
struct expr *spread_rewrite(void *context, struct expr *expr);

#endif
