/* The memory of one side: blocks cut from a few large allocations, or one allocation a block. Any
 * thread may call these. */
#ifndef KILN_CHAIN_POOL_H
#define KILN_CHAIN_POOL_H

#include <kiln/chain.h>
#include <pthread.h>
#include <sys/queue.h>

#define BLOCK_ALIGNMENT ((size_t)64) /* as kiln_malloc() gives */

enum pool_mode { POOL_GROWING, POOL_SINGLE, POOL_FIXED };

/* Bytes in blocks. The pool's lock guards it. */
struct usage {
    size_t used, peak;
};

/* The caller provides the storage, so that taking a block allocates nothing. Zeroed, it is none. */
struct block {
    char *start;
    size_t bytes;
    struct usage *owner;
    struct chunk *chunk;
    TAILQ_ENTRY(block) link;
};

struct pool {
    pthread_mutex_t lock;
    kiln_device *device; /* allocates device memory, or pins host memory; null pins nothing */
    kiln_side side;
    enum pool_mode mode;
    size_t fixed_bytes;
    struct chunk *chunks;
    struct block *latest; /* the last one taken, if none was given back since */
    struct usage usage;
    size_t reserved, allocations;
};

/* Makes `block` hold at least `bytes`. It stays where it is if it already does. */
kiln_status pool_take(struct pool *pool, struct block *block, size_t bytes, struct usage *owner);

/* No queued work may still use the block. */
void pool_give(struct pool *pool, struct block *block);

/* Moves a block, if there is one, to other storage and another owner. */
void pool_hand_over(struct pool *pool, struct block *from, struct block *to, struct usage *owner);

/* All blocks must have been given back. */
void pool_destroy(struct pool *pool);

#endif
