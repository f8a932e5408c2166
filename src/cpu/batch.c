#include "src/cpu/batch.h"

#include "src/cpu/pool.h"
#include "src/cpu/tracing.h"

#define LONGEST_BATCH 256
#define GROWTH 4 /* from each piece of a launch to the next */

/* A launch, or a piece of one, that takes this long was not tiny after all. */
#define TOO_LONG (8 * MICROSECOND)

/* Reading the clock would be a third of a tiny launch, so only one in this many does. */
#define TIMING_PERIOD 16

/* Counts the tiny launches from the head on. A waiter's last op ends them, so that it does not
 * wait for later ones. So does one that is due to be timed, which sets *timed. */
static size_t count_tiny(struct cpu_stream *stream, bool *timed)
{
    size_t count = 0;
    for (const struct op *op = stream->head; op && count < LONGEST_BATCH && !*timed;
         op = op->next) {
        struct estimate *estimate = estimate_if_tiny(stream->estimates, op);
        if (!estimate || (count > 0 && op->serial > stream->wake_after))
            break;
        *timed = ++estimate->launches % TIMING_PERIOD == 0;
        count++;
    }
    return count;
}

/* Without the lock. It starts with one core's part, so that a launch which turns out long is shared
 * after all. Returns the time taken, or 0 if it ran to its end and is not `timed`. `blocks_done`
 * says where it stopped. */
static int64_t run_in_pieces(struct op *op, int cores, bool timed)
{
    const int64_t started = clock_now();
    int64_t time = 0;
    for (int64_t piece = (op->blocks - 1) / cores + 1;
         op->blocks_done < op->blocks && time < TOO_LONG; piece *= GROWTH) {
        const int64_t first = op->blocks_done;
        op->blocks_done = MIN(first + piece, op->blocks);
        op_run_traced(op, first, op->blocks_done);
        time = timed || op->blocks_done < op->blocks ? clock_now() - started : 0;
    }
    return time;
}

bool batch_run(struct cpu_stream *stream, size_t *done)
{
    struct executor *executor = executor_of(stream);
    bool last_is_timed = false;
    const size_t count =
        stream->deal.op || stream->head->blocks_done > 0 ? 0 : count_tiny(stream, &last_is_timed);
    if (count == 0)
        return false;
    struct op *op = stream->head;
    stream_leave_ready(stream, false);
    executor->pool.running++;
    pool_keep_watch(executor);
    executor_unlock(executor);

    int64_t time = 0;
    for (*done = 0;; op = op->next) { /* the links up to the last do not change */
        const bool is_last = *done + 1 == count;
        if ((is_last && last_is_timed) || (op->blocks > 1 && executor->cores > 1)) {
            time = run_in_pieces(op, executor->cores, is_last && last_is_timed);
        } else {
            op_run_traced(op, 0, op->blocks);
            op->blocks_done = op->blocks;
            time = 0;
        }
        *done += op->blocks_done == op->blocks;
        if (is_last || time >= TOO_LONG ||
            atomic_load_explicit(&executor->ready_count, memory_order_relaxed) > 0)
            break;
    }

    executor_lock(executor);
    executor->pool.running--;
    if (op->blocks_done < op->blocks)
        estimate_forget(stream->estimates, op);
    else if (time > 0)
        estimate_update(stream->estimates, op, time, (float)time / (float)op->blocks,
                        executor->cores);
    return true;
}
