/* Ranges of memory, by address: such as those that kernels may reach. Callers hold its lock. */
#ifndef KILN_REGIONS_H
#define KILN_REGIONS_H

#include "src/backend.h"

struct region {
    uintptr_t start;
    size_t bytes;
    struct allocation *allocation; /* null for registered host memory */
};

struct regions {
    pthread_mutex_t lock; /* taken before a back end's */
    void *tree;           /* of tsearch(); regions are disjoint */
};

/* A region that shares a byte with the range, or null. An empty range or region counts as one byte.
 */
struct region *regions_find(const struct regions *regions, uintptr_t start, size_t bytes);

/* Refuses a region that shares a byte with another. */
kiln_status regions_add(struct regions *regions, struct region region);
void regions_remove(struct regions *regions, struct region *region);

/* Any region, or null if there is none. */
struct region *regions_any(const struct regions *regions);

#endif
