/* Claiming and running the blocks of one op. */
#include "src/cpu/executor.h"

/* A claim takes this share of what is left for each thread. Ranges shrink towards the end, so the
 * runners finish together, and no first range is so large that uneven blocks leave one behind. */
#define CLAIMS_PER_THREAD 4

/* Each runner that joins wakes this many more, so a wide launch fans out as a tree. */
#define FAN_OUT 2

static bool claim(struct op *op, int threads, int64_t *first, int64_t *end)
{
    *first = atomic_load_explicit(&op->claimed, memory_order_relaxed);
    do {
        if (*first == op->blocks)
            return false;
        const uint32_t left = (uint32_t)MIN(op->blocks - *first, UINT32_MAX);
        *end = *first + MAX(1, left / (CLAIMS_PER_THREAD * (uint32_t)threads));
    } while (!atomic_compare_exchange_weak_explicit(&op->claimed, first, *end, memory_order_relaxed,
                                                    memory_order_relaxed));
    return true;
}

static void finish(struct stream *stream)
{
    struct executor *executor = executor_of(stream);
    const struct op *op = stream->head;
    struct routine *routine = op->kind == OP_LAUNCH ? op->launch.routine : NULL;
    stream_finish_head(stream);
    const bool last_owner = routine && refcount_release(&routine->owners);
    if (!last_owner && STAILQ_EMPTY(&executor->retired))
        return;
    pool_recruit(executor, 1); /* what follows may be slow */
    memory_reclaim(executor);
    if (last_owner) {
        pthread_mutex_unlock(&executor->lock);
        routine_destroy(routine);
        pthread_mutex_lock(&executor->lock);
    }
}

void runner_take_turn(struct stream *stream)
{
    struct executor *executor = executor_of(stream);
    struct op *op = stream->head;
    const int threads = executor->engine.threads;
    int64_t first = 0;
    int64_t end = 0;
    /* The first claim is made under the lock, so that no op waits for a runner that took nothing.
     */
    const bool claimed = claim(op, threads, &first, &end);
    stream_leave_ready(stream, claimed && end < op->blocks);
    if (!claimed)
        return;
    op->runners++;
    executor->pool.running++;
    pool_recruit(executor, FAN_OUT);
    pthread_mutex_unlock(&executor->lock);

    /* While other streams are ready too, they take turns after each range. */
    do
        op_run(op, first, end);
    while (atomic_load_explicit(&executor->ready_count, memory_order_relaxed) <= 1 &&
           claim(op, threads, &first, &end));

    pthread_mutex_lock(&executor->lock);
    executor->pool.running--;
    op->runners--;
    if (atomic_load_explicit(&op->claimed, memory_order_relaxed) < op->blocks)
        return;
    if (stream->ready)
        stream_leave_ready(stream, false);
    if (op->runners == 0)
        finish(stream);
}
