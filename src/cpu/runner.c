/* Claiming and running the blocks of one op. */
#include "src/cpu/executor.h"

#include <sched.h>

/* A claim takes this share of what is left in a lane. Ranges shrink towards the end, so the runners
 * finish together, and no first range is so large that uneven blocks leave one behind. */
#define CLAIM_DIVISOR 4

/* Each runner that joins wakes this many more, so a wide launch fans out as a tree. */
#define FAN_OUT 2

#define SHORT_RANGE MILLISECOND

/* A runner's way through the lanes, and the range that it holds. */
struct cursor {
    int lane, lanes_left;
    int64_t first, end;
    int64_t most; /* blocks in a claim */
};

void runner_deal(struct stream *stream)
{
    const int64_t first = stream->head->blocks_done;
    const int64_t blocks = stream->head->blocks - first;
    const int count = (int)MIN(MIN(executor_of(stream)->engine.threads, MAX_LANES), blocks);
    stream->lane_count = count;
    stream->lanes_taken = 0;
    for (int64_t i = 0, start = first; i < count; start = stream->lanes[i++].end) {
        atomic_store_explicit(&stream->lanes[i].next, start, memory_order_relaxed);
        stream->lanes[i].end = first + (i + 1 == count ? blocks : blocks * (i + 1) / count);
    }
}

static bool may_upgrade(const struct op *op)
{
    return op->kind == OP_LAUNCH && dispatch_may_upgrade(&op->launch.dispatch);
}

static struct cursor enter_lanes(struct stream *stream)
{
    const int count = stream->lane_count;
    int lane = count > 1 ? (int)((unsigned)sched_getcpu() % (unsigned)count) : 0;
    for (int tried = 0; tried < count && stream->lanes_taken >> lane & 1; tried++)
        lane = lane + 1 == count ? 0 : lane + 1;
    stream->lanes_taken |= UINT64_C(1) << lane;
    return (struct cursor){
        .lane = lane, .lanes_left = count, .most = may_upgrade(stream->head) ? 1 : INT32_MAX};
}

/* Moves on to a lane that has blocks left, and sets `first` to the next of them. */
static bool find_blocks(const struct stream *stream, struct cursor *cursor)
{
    for (; cursor->lanes_left > 0; cursor->lanes_left--) {
        const struct lane *lane = &stream->lanes[cursor->lane];
        cursor->first = atomic_load_explicit(&lane->next, memory_order_relaxed);
        if (cursor->first < lane->end)
            return true;
        cursor->lane = cursor->lane + 1 == stream->lane_count ? 0 : cursor->lane + 1;
    }
    return false;
}

static bool has_blocks(const struct stream *stream, struct cursor cursor)
{
    return find_blocks(stream, &cursor);
}

static bool claim(struct stream *stream, struct cursor *cursor)
{
    while (find_blocks(stream, cursor)) {
        struct lane *lane = &stream->lanes[cursor->lane];
        cursor->end =
            cursor->first + MIN((lane->end - cursor->first - 1) / CLAIM_DIVISOR + 1, cursor->most);
        if (atomic_compare_exchange_weak_explicit(&lane->next, &cursor->first, cursor->end,
                                                  memory_order_relaxed, memory_order_relaxed))
            return true;
    }
    return false;
}

/* On a lower tier ranges stay short, so that a runner can soon leave its core to the compiler. */
static void run_range(const struct op *op, struct cursor *cursor)
{
    const int64_t started = cursor->most < INT32_MAX ? clock_now() : 0;
    op_run(op, cursor->first, cursor->end);
    if (started != 0 && clock_now() - started < SHORT_RANGE)
        cursor->most = may_upgrade(op) ? MIN(8 * cursor->most, INT32_MAX) : INT32_MAX;
}

/* The ops are one of any kind, or any number of launches of one routine. */
static void finish(struct stream *stream, size_t count)
{
    struct executor *executor = executor_of(stream);
    const struct op *op = stream->head;
    struct routine *routine = op->kind == OP_LAUNCH ? op->launch.routine : NULL;
    stream_finish(stream, count);
    const bool last_owner = routine && refcount_release_many(&routine->owners, (long)count);
    if (!last_owner && STAILQ_EMPTY(&executor->retired))
        return;
    pool_recruit(executor, 1); /* what follows may be slow */
    memory_reclaim(executor);
    if (last_owner) {
        executor_unlock(executor);
        routine_destroy(routine);
        executor_lock(executor);
    }
}

void runner_take_turn(struct stream *stream)
{
    struct executor *executor = executor_of(stream);
    if (streak_may_start(stream)) {
        finish(stream, streak_run(stream));
        return;
    }
    struct op *op = stream->head;
    const bool timed = stream->length > 1 && op->kind == OP_LAUNCH && stream->lanes_taken == 0;
    struct cursor cursor = enter_lanes(stream);
    /* The first claim is made under the lock, so that no op waits for a runner that took nothing.
     */
    const bool claimed = claim(stream, &cursor);
    stream_leave_ready(stream, has_blocks(stream, cursor));
    if (!claimed)
        return;
    const int capacity = executor_capacity(executor);
    op->runners++;
    executor->pool.running++;
    pool_recruit(executor, FAN_OUT);
    executor_unlock(executor);

    const int64_t started = timed ? clock_now() : 0;
    /* While other streams are ready too, they take turns after each range. */
    do
        run_range(op, &cursor);
    while (atomic_load_explicit(&executor->ready_count, memory_order_relaxed) <= 1 &&
           executor_capacity(executor) == capacity && claim(stream, &cursor));

    const bool tiny = timed && clock_now() - started < TINY_TIME;

    executor_lock(executor);
    executor->pool.running--;
    op->runners--;
    if (has_blocks(stream, cursor))
        return;
    if (timed) {
        stream->tiny.routine = tiny ? op->launch.routine : NULL;
        stream->tiny.blocks = op->blocks;
    }
    if (stream->ready)
        stream_leave_ready(stream, false);
    if (op->runners == 0)
        finish(stream, 1);
}
