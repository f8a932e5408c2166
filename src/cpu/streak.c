/* Runs a queue of tiny launches of one kernel on one thread, with one visit to the lock for many.
 * Taken one by one, they would cost far more in traffic between the cores than in work. */
#include "src/cpu/executor.h"

#define LONGEST_STREAK 256
#define PIECES 4 /* of each launch, so that one which turns out long is soon shared after all */

static bool is_alike(const struct op *op, const struct op *next)
{
    return next->kind == OP_LAUNCH && next->launch.routine == op->launch.routine &&
           next->blocks == op->blocks;
}

bool streak_may_start(struct cpu_stream *stream)
{
    const struct executor *executor = executor_of(stream);
    return stream->length > 1 && stream->lanes_taken == 0 && pace_is_tiny(stream) &&
           atomic_load_explicit(&executor->ready_count, memory_order_relaxed) == 1;
}

/* Without the lock. False if a piece was not tiny; `blocks_done` then says where that ended. */
static bool run_in_pieces(struct op *op, int64_t *now)
{
    const int64_t piece = (op->blocks - 1) / PIECES + 1;
    while (op->blocks_done < op->blocks) {
        const int64_t started = *now;
        const int64_t first = op->blocks_done;
        op->blocks_done = MIN(first + piece, op->blocks);
        op_run(op, first, op->blocks_done);
        *now = clock_now();
        if (*now - started > 2 * TINY_TIME)
            return false;
    }
    return true;
}

size_t streak_run(struct cpu_stream *stream)
{
    struct executor *executor = executor_of(stream);
    /* The links up to the present tail do not change. A waiter's last op ends the streak, so that
     * it does not wait for later ones. */
    const size_t most = MIN(stream->length, LONGEST_STREAK);
    const uint64_t last_serial = stream->wake_after;
    struct op *op = stream->head;
    stream_leave_ready(stream, false);
    executor->pool.running++;
    executor_unlock(executor);

    size_t done = 0;
    bool tiny = true;
    for (int64_t now = clock_now();; op = op->next) {
        tiny = run_in_pieces(op, &now);
        done += op->blocks_done == op->blocks;
        if (!tiny || done == most || !is_alike(op, op->next) || op->next->serial > last_serial ||
            atomic_load_explicit(&executor->ready_count, memory_order_relaxed) > 0)
            break;
    }

    executor_lock(executor);
    executor->pool.running--;
    if (!tiny)
        pace_note(stream, 1);
    return done;
}
