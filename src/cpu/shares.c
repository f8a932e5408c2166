#include "src/cpu/shares.h"

#include "src/cpu/tracing.h"

/* A claim costs some 50 ns. Short ones leave the most to steal where blocks differ in cost, so a
 * share is cut into CLAIMS, within these bounds. */
#define SHORTEST_CLAIM (2 * MICROSECOND)
#define LONGEST_CLAIM (32 * MICROSECOND)
#define CLAIMS 32

/* A few quick blocks say little of the next, so claims grow no faster than this. */
#define GROWTH 8

/* While other streams are ready too, they take turns this long. */
#define TURN_TIME (8 * LONGEST_CLAIM)

/* A share that takes less has its data in its runner's own cache, from which a thief gets it
 * several times more slowly, and from which it is then missing in the next launch. */
#define LONG_SHARE (50 * MICROSECOND)
#define CLAIMS_IF_SHORT 4

/* Blocks are uneven if the slowest took this many times the mean. */
#define UNEVEN 4

/* One call of deal_run(). */
struct runner {
    const struct deal *deal;
    const struct interruption *interruption;
    struct effort *effort;
    int64_t claim;        /* the size of the next */
    int64_t started, now; /* the second is when the last claim had run */
};

static int32_t blocks_in(float time, float block_time)
{
    return (int32_t)MAX(1, MIN(time / block_time, (float)(1 << 30)));
}

/* Such claims cost far more: each is an event in the trace, or a report to the builder. */
static bool has_costly_claims(const struct op *op)
{
    return op->times || (op->kind == OP_LAUNCH && dispatch_may_upgrade(&op->launch.dispatch));
}

void deal_plan(struct deal *deal, const struct op *op, struct estimate estimate, int cores)
{
    deal->op = op;
    deal->first = (int32_t)op->blocks_done;
    deal->blocks = (int32_t)(op->blocks - op->blocks_done);
    deal->width = (int16_t)MIN(estimate.width, deal->blocks);
    const float share_time = estimate.block_time * (float)deal->blocks / (float)deal->width;
    const bool known = estimate.block_time > 0;
    const bool is_short = known && share_time < LONG_SHARE &&
                          estimate.slowest_block_time < UNEVEN * estimate.block_time;
    deal->thieving = is_short ? STEAL_IF_SLOW : STEAL;
    const float time =
        cores == 1 || has_costly_claims(op)
            ? LONGEST_CLAIM
            : MAX(SHORTEST_CLAIM,
                  MIN(share_time / (float)(is_short ? CLAIMS_IF_SHORT : CLAIMS), LONGEST_CLAIM));
    deal->claim_time = (uint16_t)time;
    /* The estimate may be far too low, so the first claim leaves work for every core. */
    const int32_t fair_claim = (deal->blocks - 1) / cores + 1;
    deal->largest_claim =
        known && cores > 1 ? blocks_in(2 * time, estimate.slowest_block_time) : INT32_MAX;
    deal->first_claim =
        known ? MIN(MIN(blocks_in(time, estimate.block_time), fair_claim), deal->largest_claim) : 1;
    deal->least_theft = known ? blocks_in(SHORTEST_CLAIM, estimate.slowest_block_time) : 1;
}

static int64_t share_start(const struct deal *deal, int share)
{
    return deal->first + (int64_t)deal->blocks * share / deal->width;
}

static int64_t claimed_of(const struct deal *deal, uint64_t word)
{
    return word >> 32 == deal->number ? (uint32_t)word : 0;
}

int64_t deal_unclaimed(const struct deal *deal)
{
    int64_t left = deal->blocks;
    for (int i = 0; i < deal->width; i++)
        left -=
            claimed_of(deal, atomic_load_explicit(&deal->shares[i].claimed, memory_order_relaxed));
    return left;
}

void effort_add(struct effort *sum, const struct effort *part)
{
    sum->blocks += part->blocks;
    sum->time += part->time;
    sum->slowest_block_time = MAX(sum->slowest_block_time, part->slowest_block_time);
}

static void run_claim(struct runner *runner, int64_t first, int64_t count)
{
    const struct deal *deal = runner->deal;
    op_run_traced(deal->op, first, first + count);
    const int64_t before = runner->now;
    runner->now = clock_now();
    const int64_t time = MAX(1, runner->now - before);
    const float block_time = (float)time / (float)count;
    effort_add(runner->effort, &(struct effort){count, time, block_time});
    runner->claim = MIN(blocks_in((float)deal->claim_time, block_time),
                        MIN(GROWTH * runner->claim, deal->largest_claim));
}

static bool is_interrupted(const struct runner *runner)
{
    const struct interruption *by = runner->interruption;
    return atomic_load_explicit(by->cores_wanted, memory_order_relaxed) >
               by->cores_wanted_at_start ||
           (runner->now - runner->started > TURN_TIME &&
            atomic_load_explicit(by->ready_streams, memory_order_relaxed) > 1);
}

/* Runs blocks of a share: all of the runner's own, for which `least` is 0, and another's until
 * fewer than `least` are left. False if it was interrupted. Claims are relaxed: runners are handed
 * the op, and hand it back, in ways that order their work. */
static bool drain(struct runner *runner, int share, int64_t least)
{
    const struct deal *deal = runner->deal;
    atomic_uint_least64_t *state = &deal->shares[share].claimed;
    const int64_t start = share_start(deal, share), size = share_start(deal, share + 1) - start;
    for (uint64_t word = atomic_load_explicit(state, memory_order_relaxed);;) {
        const int64_t claimed = claimed_of(deal, word);
        const int64_t left = size - claimed;
        if (left == 0 || (claimed > 0 && left < least))
            return true;
        /* These blocks may cost far more than the thief's own, so it leaves half to others. */
        const int64_t most = least == 0 ? left : MIN(left, MAX(deal->least_theft, left / 2));
        const int64_t count = MIN(runner->claim, most);
        const uint64_t next = (uint64_t)deal->number << 32 | (uint64_t)(claimed + count);
        if (!atomic_compare_exchange_weak_explicit(state, &word, next, memory_order_relaxed,
                                                   memory_order_relaxed))
            continue;
        word = next;
        run_claim(runner, start + claimed, count);
        if (is_interrupted(runner))
            return false;
    }
}

/* Workers with neighbouring shares are on the same socket: see src/cpu/worker.c. */
static bool steal(struct runner *runner, int own, int64_t least)
{
    const struct deal *deal = runner->deal;
    for (int i = 0; i < deal->width; i++)
        __builtin_prefetch(&deal->shares[i]);
    for (int distance = 1; distance <= deal->width; distance++) {
        if (own + distance < deal->width && !drain(runner, own + distance, least))
            return false;
        if (own - distance >= 0 && !drain(runner, own - distance, least))
            return false;
    }
    return true;
}

bool deal_run(const struct deal *deal, const struct interruption *interruption,
              struct effort *effort)
{
    const int64_t now = clock_now();
    struct runner runner = {deal, interruption, effort, deal->first_claim, now, now};
    if (deal->share != NO_SHARE && !drain(&runner, deal->share, 0))
        return false;
    if (deal->thieving == STEAL_IF_SLOW && runner.now - now < LONG_SHARE)
        return true;
    return steal(&runner, deal->share, deal->thieving == STEAL_ALL ? 1 : deal->least_theft);
}
