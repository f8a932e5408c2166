#include "src/cpu/batch.h"

#include "src/cpu/tracing.h"

#define LONGEST_BATCH 256
#define TINY_TIME (2 * MICROSECOND)
#define GROWTH 4 /* from each piece of a launch to the next */

static bool is_alike(const struct op *op, const struct op *next)
{
    return next->kind == OP_LAUNCH && next->launch.routine == op->launch.routine &&
           next->blocks == op->blocks;
}

bool batch_may_start(const struct cpu_stream *stream)
{
    const struct executor *executor = executor_of(stream);
    const struct op *op = stream->head;
    if (stream->length < 2 || stream->deal.op || op->kind != OP_LAUNCH || !is_alike(op, op->next) ||
        atomic_load_explicit(&executor->ready_count, memory_order_relaxed) > 1)
        return false;
    const float block_time = estimate_find(stream->estimates, op, executor->cores).block_time;
    return block_time > 0 && block_time * (float)op->blocks < TINY_TIME;
}

/* Without the lock. It starts with one core's part, so that a launch which turns out long is shared
 * after all. False if a piece was not tiny; `blocks_done` then says where that ended. */
static bool run_in_pieces(struct op *op, int cores, int64_t *now)
{
    for (int64_t piece = (op->blocks - 1) / cores + 1; op->blocks_done < op->blocks;
         piece *= GROWTH) {
        const int64_t started = *now, first = op->blocks_done;
        op->blocks_done = MIN(first + piece, op->blocks);
        op_run_traced(op, first, op->blocks_done);
        *now = clock_now();
        if (*now - started > 2 * TINY_TIME)
            return false;
    }
    return true;
}

size_t batch_run(struct cpu_stream *stream)
{
    struct executor *executor = executor_of(stream);
    /* The links up to the present tail do not change. A waiter's last op ends the batch, so that
     * it does not wait for later ones. */
    const size_t most = MIN(stream->length, LONGEST_BATCH);
    const uint64_t last_serial = stream->wake_after;
    struct op *op = stream->head;
    stream_leave_ready(stream, false);
    executor->pool.running++;
    executor_unlock(executor);

    size_t done = 0;
    bool tiny = true;
    for (int64_t now = clock_now();; op = op->next) {
        tiny = run_in_pieces(op, executor->cores, &now);
        done += op->blocks_done == op->blocks;
        if (!tiny || done == most || !is_alike(op, op->next) || op->next->serial > last_serial ||
            atomic_load_explicit(&executor->ready_count, memory_order_relaxed) > 0)
            break;
    }

    executor_lock(executor);
    executor->pool.running--;
    if (!tiny)
        estimate_forget(stream->estimates, op);
    return done;
}
