/* A range of addresses. */
#ifndef KILN_CHECK_EXTENT_H
#define KILN_CHECK_EXTENT_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

struct extent {
    uintptr_t start;
    size_t bytes; /* 0 for none */
};

static inline bool extent_holds(struct extent extent, uintptr_t address, size_t bytes)
{
    const size_t offset = address - extent.start;
    return offset < extent.bytes && bytes <= extent.bytes - offset;
}

static inline bool extents_overlap(struct extent left, struct extent right)
{
    return extent_holds(left, right.start, 1) || extent_holds(right, left.start, 1);
}

/* False if part of it is no longer, or never was, the process's. */
static inline bool extent_is_mapped(struct extent extent)
{
    const size_t skew = extent.start % (size_t)getpagesize();
    return msync((void *)(extent.start - skew), extent.bytes + skew, MS_ASYNC) == 0 ||
           errno != ENOMEM;
}

#endif
