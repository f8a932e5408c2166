#include "src/cpu/worker.h"

#include "base/loader.h"
#include "src/cpu/idle.h"
#include "src/cpu/stop.h"
#include "src/cpu/turn.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORKER_STACK_BYTES (2 * KERNEL_STACK_BYTES)

/* The first ready stream that a worker may lead. More runners than cores only slow an op, unless
 * its blocks are stuck. A waiter that spins is left to lead its own stream, until it is `late`. */
static struct cpu_stream *find_work(struct executor *executor, enum idle_end reason)
{
    const struct pool *pool = &executor->pool;
    if (pool->running >= executor_capacity(executor))
        return NULL;
    const bool has_core = pool->running < executor->cores || reason == IDLE_STALLED;
    struct cpu_stream *stream = NULL;
    TAILQ_FOREACH(stream, &executor->ready, ready_link) {
        if (stream->runners > 0 ? has_core : stream->spinning_waiters == 0 || reason != IDLE_BUSY)
            break;
    }
    return stream;
}

static void *work(void *context)
{
    struct worker *worker = context;
    struct executor *executor = worker->executor;
    const int index = (int)(worker - executor->pool.workers);
    struct watch watch = {0};
    pthread_setname_np(pthread_self(), "kiln-worker");
    loader_delegate();
    stop_accept_signal();
    fesetenv(FE_DFL_ENV);
    TEMP_FAILURE_RETRY(sem_wait(&worker->alarm));
    executor_lock(executor);
    worker->id = gettid();
    enum idle_end reason = idle_wake_up(executor, index);
    while (!executor->pool.stopping) {
        struct cpu_stream *stream = find_work(executor, reason);
        if (stream) {
            worker->leads = true;
            turn_take(stream, pool_usual_share(executor, index),
                      reason == IDLE_OFFERED || reason == IDLE_STALLED);
            worker->leads = false;
            reason = IDLE_BUSY;
        } else {
            reason = idle(executor, index, reason, &watch);
        }
    }
    executor_unlock(executor);
    return NULL;
}

/* A device that has the whole of a machine with several NUMA nodes gives each node a run of
 * neighbouring shares. Pages lie where they were first touched, and copies and fills are dealt as
 * kernels are; so a worker then mostly reads its own node's memory, and steals there first. */
struct placement {
    struct cpus *nodes;
    int count;
};

static const struct cpus *place(const struct executor *executor, struct placement placement,
                                int index)
{
    int share = pool_usual_share(executor, index);
    for (int i = 0; placement.count > 1 && i < placement.count; i++) {
        share -= placement.nodes[i].count;
        if (share < 0)
            return &placement.nodes[i];
    }
    return executor->cpus;
}

/* Workers that never started must not be counted on. */
static void run_short(struct executor *executor)
{
    struct pool *pool = &executor->pool;
    log_write(executor->log, KILN_LOG_WARN, "running with %d of %d workers: %s", pool->started,
              executor->engine.threads, kiln_last_error());
    executor_lock(executor);
    for (; pool->size > pool->started; pool->size--) {
        struct worker *worker = &pool->workers[pool->size - 1];
        pool->coming -= worker->state == WORKER_ACTIVE;
        pool_set_state(pool, worker, WORKER_SLEEPING);
    }
    executor_unlock(executor);
}

/* Starting a thread takes tens of microseconds, which on many cores would be most of the time to a
 * first result. So the first worker starts the others, and one worker is enough to run anything. */
static void *start_others_and_work(void *context)
{
    struct executor *executor = ((struct worker *)context)->executor;
    struct pool *pool = &executor->pool;
    struct placement placement = {0};
    if (executor->cores > 2 && executor->cores == cpus_in_mask(executor->cpus))
        placement.count =
            cpus_split_by_node(executor->cpus, "/sys/devices/system/node", &placement.nodes);
    for (pool->started = 1; pool->started < executor->engine.threads; pool->started++) {
        struct worker *worker = &pool->workers[pool->started];
        if (thread_start(&worker->thread, place(executor, placement, pool->started),
                         WORKER_STACK_BYTES, work, worker) != KILN_OK) {
            run_short(executor);
            break;
        }
    }
    if (placement.count > 1)
        sched_setaffinity(0, sizeof placement.nodes->mask, place(executor, placement, 0)->mask);
    free(placement.nodes);
    return work(context);
}

static void free_pool(struct executor *executor)
{
    free(executor->pool.workers);
    free(executor->mailboxes);
}

kiln_status workers_start(struct executor *executor)
{
    struct pool *pool = &executor->pool;
    const size_t count = (size_t)executor->engine.threads;
    pool->size = executor->engine.threads;
    pool->workers = calloc(count, sizeof *pool->workers);
    executor->mailboxes = aligned_alloc(CACHE_PAIR, count * sizeof *executor->mailboxes);
    if (!pool->workers || !executor->mailboxes) {
        free_pool(executor);
        return FAIL_NO_MEMORY();
    }
    memset(executor->mailboxes, 0, count * sizeof *executor->mailboxes);
    executor->mailboxes[pool->watcher].watches = true;
    for (size_t i = 0; i < count; i++) {
        pool->workers[i].executor = executor;
        executor->mailboxes[i].cpu = NO_CPU;
        sem_init(&pool->workers[i].alarm, 0, 0);
    }
    const kiln_status status =
        thread_start(&pool->workers->thread, executor->cpus, WORKER_STACK_BYTES,
                     start_others_and_work, pool->workers);
    if (status != KILN_OK)
        free_pool(executor);
    return status;
}

void workers_stop(struct executor *executor)
{
    struct pool *pool = &executor->pool;
    executor_lock(executor);
    pool_dismiss_all(executor);
    executor_unlock(executor);
    pthread_join(pool->workers[0].thread, NULL);
    for (int i = 1; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    free_pool(executor);
}
