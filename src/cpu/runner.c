/* Claiming and running the blocks of one op. */
#include "src/cpu/executor.h"

#include <sched.h>

/* A claim takes at most this share of what is left in a lane, unless that is tiny. Ranges thus
 * shrink towards the end, and the runners finish together. */
#define CLAIM_DIVISOR 4

/* A few quick blocks say little of the next, so claims grow no faster than this. */
#define GROWTH 8

/* While other streams are ready too, they take turns this long: each change goes through the lock.
 */
#define TURN_TIME (8 * RANGE_TIME)

/* Each runner that joins wakes this many more, so a wide launch fans out as a tree. */
#define FAN_OUT 2

/* A runner's way through the lanes, and the range that it holds. */
struct cursor {
    size_t ops_behind; /* in the stream, when the turn began */
    int lane, lanes_left;
    int64_t first, end;
    int64_t rate, lowest_rate; /* expected, and measured */
    int64_t time;              /* when the last range ended, or 0 if they are not timed */
};

void runner_deal(struct cpu_stream *stream)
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

static struct cursor enter_lanes(struct cpu_stream *stream)
{
    const int count = stream->lane_count;
    int lane = count > 1 ? (int)((unsigned)sched_getcpu() % (unsigned)count) : 0;
    for (int tried = 0; tried < count && stream->lanes_taken >> lane & 1; tried++)
        lane = lane + 1 == count ? 0 : lane + 1;
    stream->lanes_taken |= UINT64_C(1) << lane;
    return (struct cursor){.ops_behind = stream->length - 1,
                           .lane = lane,
                           .lanes_left = count,
                           .rate = pace_expect(stream),
                           .lowest_rate = INT32_MAX};
}

/* Moves on to a lane that has blocks left, and sets `first` to the next of them. */
static bool find_blocks(const struct cpu_stream *stream, struct cursor *cursor)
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

static bool has_blocks(const struct cpu_stream *stream, struct cursor cursor)
{
    return find_blocks(stream, &cursor);
}

static bool claim(struct cpu_stream *stream, struct cursor *cursor)
{
    while (find_blocks(stream, cursor)) {
        struct lane *lane = &stream->lanes[cursor->lane];
        const int64_t left = lane->end - cursor->first;
        const int64_t share = MIN((left - 1) / CLAIM_DIVISOR + 1, cursor->rate);
        const int64_t tiny = cursor->rate / (RANGE_TIME / TINY_TIME);
        cursor->end = cursor->first + MIN(left, MAX(share, tiny));
        if (atomic_compare_exchange_weak_explicit(&lane->next, &cursor->first, cursor->end,
                                                  memory_order_relaxed, memory_order_relaxed))
            return true;
    }
    return false;
}

/* Roughly: the other lanes and the queued ops are taken to be like this one. */
static void tell_builder(const struct cpu_stream *stream, const struct op *op,
                         const struct cursor *cursor)
{
    const int64_t left = (stream->lanes[cursor->lane].end - cursor->end) * stream->lane_count;
    builder_note_backlog(&op->launch.dispatch.upgrade->native,
                         left + (int64_t)cursor->ops_behind * op->blocks, stream->lane_count);
}

static void run_range(const struct cpu_stream *stream, const struct op *op, struct cursor *cursor)
{
    op_run(op, cursor->first, cursor->end);
    if (cursor->time == 0)
        return;
    const int64_t elapsed = MAX(1, clock_now() - cursor->time);
    const int64_t rate = (cursor->end - cursor->first) * RANGE_TIME / elapsed;
    cursor->time += elapsed;
    cursor->lowest_rate = MAX(1, MIN(rate, cursor->lowest_rate));
    cursor->rate = MAX(1, MIN(rate, MIN(GROWTH * cursor->rate, INT32_MAX)));
    if (op->kind == OP_LAUNCH && dispatch_may_upgrade(&op->launch.dispatch))
        tell_builder(stream, op, cursor);
}

/* Without the lock. Runs the range in hand, and more until none is left or it must give way. */
static void run_ranges(struct cpu_stream *stream, const struct op *op, struct cursor *cursor,
                       int capacity)
{
    const struct executor *executor = executor_of(stream);
    const int64_t turn_end = cursor->time + TURN_TIME;
    do
        run_range(stream, op, cursor);
    while ((cursor->time < turn_end ||
            atomic_load_explicit(&executor->ready_count, memory_order_relaxed) <= 1) &&
           executor_capacity(executor) == capacity && claim(stream, cursor));
}

/* The ops are one of any kind, or any number of launches of one routine. */
static void finish(struct cpu_stream *stream, size_t count)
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

void runner_take_turn(struct cpu_stream *stream)
{
    struct executor *executor = executor_of(stream);
    if (streak_may_start(stream)) {
        finish(stream, streak_run(stream));
        return;
    }
    struct op *op = stream->head;
    const bool timed = pace_is_due(stream);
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

    cursor.time = timed ? clock_now() : 0;
    run_ranges(stream, op, &cursor, capacity);

    executor_lock(executor);
    executor->pool.running--;
    op->runners--;
    if (timed && (op->rate == 0 || cursor.lowest_rate < op->rate)) {
        op->rate = cursor.lowest_rate;
        pace_note(stream, op->rate);
    }
    if (has_blocks(stream, cursor))
        return;
    if (stream->ready)
        stream_leave_ready(stream, false);
    if (op->runners == 0)
        finish(stream, 1);
}
