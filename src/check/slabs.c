#include "src/check/slabs.h"

#include "base/pages.h"

#include <sys/mman.h>

#define CHUNK_BYTES (16 * MIB) /* what is not reached takes no memory */

static void push(void **list, void *item)
{
    *(void **)item = *list;
    *list = item;
}

static void *pop(void **list)
{
    void *item = *list;
    *list = *(void **)item;
    return item;
}

void *slabs_take(struct slabs *slabs, int size)
{
    const size_t bytes = SLAB_SMALLEST << size;
    if (slabs->spares[size])
        return pop(&slabs->spares[size]);
    if (slabs->left < bytes) {
        char *chunk = pages_map(CHUNK_BYTES, 0);
        if (!chunk)
            return NULL;
        const size_t small = slabs->chunks ? 0 : HUGE_PAGE_BYTES; /* for small programs */
        madvise(chunk + small, CHUNK_BYTES - small, MADV_HUGEPAGE);
        push(&slabs->chunks, chunk);
        slabs->next = chunk + CACHE_LINE;
        slabs->left = CHUNK_BYTES - CACHE_LINE;
    }
    /* A line more, or one cell of many pages would fall into a few sets of the cache. */
    const size_t step = MIN(bytes + (bytes >= KIB ? CACHE_LINE : 0), slabs->left);
    slabs->next += step;
    slabs->left -= step;
    return slabs->next - step;
}

void slabs_give(struct slabs *slabs, void *slab, int size)
{
    if (slab)
        push(&slabs->spares[size], slab);
}

void slabs_free(struct slabs *slabs)
{
    while (slabs->chunks)
        pages_unmap(pop(&slabs->chunks), CHUNK_BYTES);
}
