/* Running an op's blocks on several threads, with no lock.
 *
 * The blocks are dealt into equal, contiguous *shares*, and each runner starts with one. A thread
 * gets the same share launch after launch, and so meets the data that its cache still holds. It
 * claims a few microseconds of blocks at a time. When its share is empty it steals from the others,
 * the nearest first. */
#ifndef KILN_CPU_SHARES_H
#define KILN_CPU_SHARES_H

#include "src/cpu/estimate.h"

/* Processors fetch cache lines in pairs, so what threads write apart lies this far apart. */
#define CACHE_PAIR (2 * CACHE_LINE)

#define NO_SHARE (-1)

struct share {
    /* A deal's number in the high half, and how many blocks are claimed in the low. With an earlier
     * deal's number none is, so a new deal writes nothing here, and leaves the line to its runner.
     */
    _Alignas(CACHE_PAIR) atomic_uint_least64_t claimed;
};

enum thieving {
    STEAL_IF_SLOW, /* only if the runner's own share turns out long */
    STEAL,
    STEAL_ALL /* however little is left */
};

/* How one op is dealt. Each runner has a copy. */
struct deal {
    const struct op *op;
    struct share *shares;
    uint32_t number;       /* never 0, and another than the shares' last */
    int32_t first, blocks; /* the blocks that are dealt are first..first+blocks-1 */
    int32_t first_claim;   /* in blocks, as are the next two */
    int32_t largest_claim;
    int32_t least_theft; /* an owner has run fewer than this before a thief has fetched the data */
    uint16_t claim_time; /* how long a claim should last, in nanoseconds */
    int16_t width;       /* the number of shares */
    int16_t share;       /* the runner's own, or NO_SHARE */
    uint8_t thieving;    /* the runner's own */
};

/* What a runner has done for an op. */
struct effort {
    int64_t blocks, time;
    float slowest_block_time;
};

/* When a runner must leave an op that still has blocks. */
struct interruption {
    const atomic_int *ready_streams; /* if there are others, each gets turns */
    const atomic_int *cores_wanted;  /* by compilers, */
    int cores_wanted_at_start;       /* and that may rise */
};

/* Fills in all but `shares`, `number` and `share`, for the blocks that are not done. */
void deal_plan(struct deal *deal, const struct op *op, struct estimate estimate, int cores);

/* Runs the deal's share, if it has one, and then steals. Returns false if it was interrupted. */
bool deal_run(const struct deal *deal, const struct interruption *interruption,
              struct effort *effort);

/* How many blocks no runner has claimed yet. */
int64_t deal_unclaimed(const struct deal *deal);

void effort_add(struct effort *sum, const struct effort *part);

#endif
