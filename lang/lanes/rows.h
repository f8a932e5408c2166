/* A loop in which each thread walks along a row of its own would gather in every round:
 *
 *     for (k = 0; k < n; k++)
 *         sum += a[thread * n + k];
 *
 * Instead a *tile* takes the next elements of each row in one load, and is transposed. Stores are
 * collected in the same way. That moves accesses past each other, so those that might meet are
 * listed, for a test as the loop starts. */
#ifndef KILN_LANG_LANES_ROWS_H
#define KILN_LANG_LANES_ROWS_H

#include "lang/flow/flow.h"

#define MOST_WALKS 12

/* The accesses of a loop to one place. */
struct walk {
    struct expr *object; /* in terms of the counter and of what the loop leaves alone, or null */
    const struct variable *base; /* the variable or the kernel's argument that it is in, or null */
    int64_t step;                /* in bytes, from round to round; or VARYING */
    bool reads, writes;
    bool is_sure, surely_writes; /* in every round */
    bool is_nested;              /* some access is in an inner loop */
    bool has_tile;
    bool is_wide;  /* the counter is added to the address in 64 bits */
    bool may_wrap; /* tiles rely on its step, and an int makes that */
    LIST_OF(const struct expr *) mentions;
};

struct rows {
    struct walk walks[MOST_WALKS];
    size_t count;
    struct variable *counter;
};

/* Null unless some walk has a tile. The loop's test is then `counter < end` or `counter <= end`,
 * and all threads that enter it go through every round. */
struct rows *rows_find(const struct flow *flow, const struct stmt *loop);

/* Whether they must be tested. If so, each stays in one place or steps by one element. */
bool walks_may_meet(const struct walk *a, const struct walk *b);

/* The walk with a tile that an object of the loop's belongs to, or null. `rows` may be null. */
const struct walk *rows_tile_of(const struct rows *rows, const struct expr *object);

#endif
