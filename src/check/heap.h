/* What kernels have from malloc(). It is the worker's own. Zeroed, it holds none. */
#ifndef KILN_CHECK_HEAP_H
#define KILN_CHECK_HEAP_H

#include "src/check/object.h"
#include "src/regions.h"

struct heap {
    struct regions blocks;
    /* Without their memory, from the oldest. Threads may still have pointers from them, so they
     * are never given back while a launch runs, but serve again once there are many. */
    struct object *freed, *last_freed;
    size_t freed_count;
};

/* Both may be null. */
struct object *heap_allocate(struct heap *heap, size_t bytes, struct slabs *slabs);
struct object *heap_find(const struct heap *heap, uintptr_t address);

void heap_free(struct heap *heap, struct object *object);

/* For when no launch runs. */
void heap_forget_freed(struct heap *heap);
void heap_destroy(struct heap *heap);

#endif
