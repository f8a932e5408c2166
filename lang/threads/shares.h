/* The two ways to run a shared-out loop. A block takes one run of the iterations, and counting from
 * that run's start, iteration i falls to thread i % kiln_thread_count(). */
#ifndef KILN_LANG_THREADS_SHARES_H
#define KILN_LANG_THREADS_SHARES_H

#include "lang/threads/build.h"

/* Adds a loop over the iterations of one thread, whose number is the int `thread`; or, for
 * KILN_FOR_BLOCKS, where that is null, over those of the block. */
void add_share_by_thread(struct lowering *l, struct stmt *share, struct expr *thread);

struct share_loop {
    struct stmt *lanes; /* the STMT_LANES. Its body sets the indices, and then has the share's. */
    struct expr *iteration; /* within that, from 0 */
    struct expr *thread;    /* likewise, a long; null unless it was asked for */
};

/* Adds loops over all of the block's iterations, in their order. With `spans`, they are those of a
 * run of blocks. */
struct share_loop add_share_by_block(struct lowering *l, struct stmt *share, bool needs_thread,
                                     bool spans);

#endif
