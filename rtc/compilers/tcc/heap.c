#include "rtc/compilers/tcc/heap.h"

#include "base/error.h"
#include "base/pages.h"

#include <string.h>
#include <sys/mman.h>

/* What stays resident between jobs. An ordinary job spans 2 MiB, and touches a tenth of that. */
#define KEPT_BYTES (4 * MIB)

/* A block holds a power of two of bytes, as do the buffers that libtcc grows. */
struct block {
    struct block *next_free;
    size_t order;
    _Alignas(16) char bytes[];
};

static struct {
    char *base;
    size_t used;
    struct block *free[64];
} heap;

kiln_status tcc_heap_open(void)
{
    if (!heap.base) {
        void *base = pages_map(TCC_HEAP_BYTES, MAP_NORESERVE);
        if (!base)
            return FAIL_NO_MEMORY();
        madvise(base, TCC_HEAP_BYTES, MADV_NOHUGEPAGE); /* clearing one takes as long as a job */
        heap.base = base;
    }
    return KILN_OK;
}

void tcc_heap_close(void)
{
    if (heap.used > KEPT_BYTES)
        madvise(heap.base + KEPT_BYTES, heap.used - KEPT_BYTES, MADV_DONTNEED);
    heap.used = 0;
    memset(heap.free, 0, sizeof heap.free);
}

static struct block *take_block(size_t bytes)
{
    if (bytes > TCC_HEAP_BYTES)
        return NULL;
    const size_t order = bytes <= 16 ? 4 : 64 - (size_t)__builtin_clzll(bytes - 1);
    struct block *block = heap.free[order];
    if (block) {
        heap.free[order] = block->next_free;
        return block;
    }
    const size_t span = sizeof *block + ((size_t)1 << order);
    if (span > TCC_HEAP_BYTES - heap.used)
        return NULL;
    block = (struct block *)(void *)(heap.base + heap.used);
    block->order = order;
    heap.used += span;
    return block;
}

void *tcc_heap_resize(void *memory, size_t bytes)
{
    const size_t held = memory ? (size_t)1 << CONTAINER_OF(memory, struct block, bytes)->order : 0;
    if (memory && bytes <= held)
        return memory;
    struct block *block = take_block(bytes);
    if (!block)
        return NULL;
    if (memory)
        memcpy(block->bytes, memory, held);
    tcc_heap_free(memory);
    return block->bytes;
}

void tcc_heap_free(void *memory)
{
    if (!memory)
        return;
    struct block *block = CONTAINER_OF(memory, struct block, bytes);
    block->next_free = heap.free[block->order];
    heap.free[block->order] = block;
}
