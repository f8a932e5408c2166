/* A count of owners that any thread may change. */
#ifndef KILN_BASE_REFCOUNT_H
#define KILN_BASE_REFCOUNT_H

#include <stdatomic.h>
#include <stdbool.h>

typedef atomic_long refcount;

/* Relaxed: the caller already owns the object, so nothing is published by this. */
static inline void refcount_retain(refcount *count)
{
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

/* True for the last owner, who then sees what all the others wrote. */
static inline bool refcount_release(refcount *count)
{
    return atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) == 1;
}

#endif
