/* The results of a meeting, with the bits that they have on `cpu`. */
#ifndef KILN_CHECK_EXCHANGE_H
#define KILN_CHECK_EXCHANGE_H

#include "src/check/thread.h"

/* Of a block's or a warp's threads, those take part that have a 1. Each one's `value` and `doubt`
 * become its result. */
void exchange_values(struct thread *const *threads, int count, const int *takes_part,
                     const struct call *call);

#endif
