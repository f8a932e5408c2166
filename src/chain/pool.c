#include "src/chain/pool.h"

#include "base/common.h"
#include "base/error.h"

#include <stdlib.h>

#define SMALLEST_CHUNK MIB
#define PAGE_BYTES (4 * KIB) /* a GPU pins whole pages, which two chunks must not share */

struct chunk {
    char *start;
    size_t bytes;
    TAILQ_HEAD(, block) blocks; /* by address */
    struct chunk *next;
};

/* Unpinning waits for the whole device, which single allocations would do in every job. */
static bool pins(const struct pool *pool)
{
    return pool->device && pool->mode != POOL_SINGLE;
}

static kiln_status obtain_host(struct pool *pool, size_t bytes, void **start)
{
    const size_t alignment = pins(pool) ? PAGE_BYTES : BLOCK_ALIGNMENT;
    *start = aligned_alloc(alignment, roundup(bytes, alignment));
    if (!*start)
        return FAIL(KILN_ERR_NO_MEMORY, "cannot allocate %zu bytes on the host", bytes);
    const kiln_status status =
        pins(pool) ? kiln_host_register(pool->device, *start, bytes) : KILN_OK;
    if (status != KILN_OK)
        free(*start);
    return status;
}

static kiln_status obtain(struct pool *pool, size_t bytes, char **out)
{
    void *start = NULL;
    TRY(pool->side == KILN_SIDE_HOST ? obtain_host(pool, bytes, &start)
                                     : kiln_malloc(pool->device, bytes, &start));
    *out = start;
    pool->reserved += bytes;
    pool->allocations++;
    return KILN_OK;
}

static void discard(struct pool *pool, char *start, size_t bytes)
{
    pool->reserved -= bytes;
    if (pool->side == KILN_SIDE_DEVICE) {
        kiln_free(pool->device, start);
        return;
    }
    while (pins(pool) && kiln_host_unregister(pool->device, start) == KILN_ERR_TIMEOUT)
        continue;
    free(start);
}

static void discard_empty_chunks(struct pool *pool)
{
    for (struct chunk **link = &pool->chunks; *link;) {
        struct chunk *chunk = *link;
        if (!TAILQ_EMPTY(&chunk->blocks)) {
            link = &chunk->next;
            continue;
        }
        *link = chunk->next;
        discard(pool, chunk->start, chunk->bytes);
        free(chunk);
    }
}

static kiln_status add_chunk(struct pool *pool, size_t bytes)
{
    char *start = NULL;
    TRY(obtain(pool, bytes, &start));
    struct chunk *chunk = malloc(sizeof *chunk);
    if (!chunk) {
        discard(pool, start, bytes);
        return FAIL_NO_MEMORY();
    }
    *chunk = (struct chunk){.start = start, .bytes = bytes};
    TAILQ_INIT(&chunk->blocks);
    /* Last, so that a chunk which one busy moment needed stays mostly untouched. */
    struct chunk **end = &pool->chunks;
    while (*end)
        end = &(*end)->next;
    *end = chunk;
    return KILN_OK;
}

/* Growing by half keeps the chunks few. Near a limit, the pool asks for no more than it must. */
static kiln_status grow(struct pool *pool, size_t bytes)
{
    if (pool->mode == POOL_FIXED && (pool->chunks || bytes > pool->fixed_bytes))
        return FAIL(KILN_ERR_NO_MEMORY, "no room for %zu bytes in a pool of %zu, with %zu in use",
                    bytes, pool->fixed_bytes, pool->usage.used);
    if (pool->mode == POOL_FIXED)
        return add_chunk(pool, pool->fixed_bytes);
    if (add_chunk(pool, MAX(bytes, MAX(SMALLEST_CHUNK, pool->reserved / 2))) == KILN_OK)
        return KILN_OK;
    discard_empty_chunks(pool);
    return add_chunk(pool, bytes);
}

/* Places the block in the gap that follows `before`, or at the chunk's start if that is null. */
static bool fit_after(struct chunk *chunk, struct block *before, struct block *block)
{
    const struct block *after = before ? TAILQ_NEXT(before, link) : TAILQ_FIRST(&chunk->blocks);
    char *start = before ? before->start + before->bytes : chunk->start;
    const char *end = after ? after->start : chunk->start + chunk->bytes;
    if ((size_t)(end - start) < block->bytes)
        return false;
    block->start = start;
    block->chunk = chunk;
    if (before)
        TAILQ_INSERT_AFTER(&chunk->blocks, before, block, link);
    else
        TAILQ_INSERT_HEAD(&chunk->blocks, block, link);
    return true;
}

/* First fit. A run of blocks continues where it left off, so that it takes linear time. */
static bool fit(struct pool *pool, struct block *block)
{
    if (pool->latest && fit_after(pool->latest->chunk, pool->latest, block))
        return true;
    for (struct chunk *chunk = pool->chunks; chunk; chunk = chunk->next) {
        struct block *before = NULL;
        do {
            if (fit_after(chunk, before, block))
                return true;
            before = before ? TAILQ_NEXT(before, link) : TAILQ_FIRST(&chunk->blocks);
        } while (before);
    }
    return false;
}

static kiln_status place(struct pool *pool, struct block *block)
{
    if (pool->mode == POOL_SINGLE)
        return obtain(pool, block->bytes, &block->start);
    while (!fit(pool, block))
        TRY(grow(pool, block->bytes));
    pool->latest = block;
    return KILN_OK;
}

static void count_use(struct usage *usage, size_t bytes)
{
    usage->used += bytes;
    usage->peak = MAX(usage->peak, usage->used);
}

kiln_status pool_take(struct pool *pool, struct block *block, size_t bytes, struct usage *owner)
{
    if (block->start && block->bytes >= bytes)
        return KILN_OK;
    pool_give(pool, block);
    pthread_mutex_lock(&pool->lock);
    *block = (struct block){.bytes = roundup(MAX(bytes, 1), BLOCK_ALIGNMENT), .owner = owner};
    const kiln_status status = place(pool, block);
    if (status == KILN_OK) {
        count_use(&pool->usage, block->bytes);
        count_use(owner, block->bytes);
    }
    pthread_mutex_unlock(&pool->lock);
    return status;
}

void pool_give(struct pool *pool, struct block *block)
{
    if (!block->start)
        return;
    pthread_mutex_lock(&pool->lock);
    if (block->chunk)
        TAILQ_REMOVE(&block->chunk->blocks, block, link);
    else
        discard(pool, block->start, block->bytes);
    pool->usage.used -= block->bytes;
    block->owner->used -= block->bytes;
    pool->latest = NULL;
    block->start = NULL;
    pthread_mutex_unlock(&pool->lock);
}

void pool_hand_over(struct pool *pool, struct block *from, struct block *to, struct usage *owner)
{
    if (!from->start)
        return;
    pool_give(pool, to);
    pthread_mutex_lock(&pool->lock);
    *to = *from;
    if (from->chunk) {
        TAILQ_INSERT_AFTER(&from->chunk->blocks, from, to, link);
        TAILQ_REMOVE(&from->chunk->blocks, from, link);
    }
    from->owner->used -= from->bytes;
    to->owner = owner;
    count_use(owner, to->bytes);
    pool->latest = NULL;
    from->start = NULL;
    pthread_mutex_unlock(&pool->lock);
}

void pool_destroy(struct pool *pool)
{
    discard_empty_chunks(pool);
    pthread_mutex_destroy(&pool->lock);
}
