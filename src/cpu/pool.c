#include "src/cpu/pool.h"

#define FAN_OUT 2

static bool is_asleep(enum worker_state state)
{
    return state == WORKER_SLEEPING || state == WORKER_NAPPING;
}

void pool_set_state(struct pool *pool, struct worker *worker, enum worker_state state)
{
    pool->spinning += (state == WORKER_SPINNING) - (worker->state == WORKER_SPINNING);
    pool->napping += (state == WORKER_NAPPING) - (worker->state == WORKER_NAPPING);
    pool->awake += (state >= WORKER_ACTIVE) - (worker->state >= WORKER_ACTIVE);
    worker->state = state;
}

/* One core is left to the thread that queues the work, unless that sleeps in a wait. */
int pool_spare_cores(const struct executor *executor)
{
    const struct pool *pool = &executor->pool;
    const int application = pool->waiters == 0 ? 1 : pool->waiters - pool->sleeping_waiters;
    return executor->cpus->count - executor_cores_lent(executor) - application - pool->awake;
}

/* The first workers are woken first, so that a team has the same members each time. */
static void wake_wanted(struct executor *executor)
{
    struct pool *pool = &executor->pool;
    int woken = 0;
    for (int i = 0; i < executor->pool.size && woken < MIN(pool->wanted, FAN_OUT); i++) {
        struct worker *worker = &pool->workers[i];
        if (!is_asleep(worker->state))
            continue;
        pool_set_state(pool, worker, WORKER_ACTIVE);
        sem_post(&worker->alarm);
        woken++;
    }
    pool->coming += woken;
    pool->wanted = woken > 0 ? pool->wanted - woken : 0;
}

void pool_wake(struct executor *executor, int count)
{
    struct pool *pool = &executor->pool;
    pool->wanted = MAX(pool->wanted, count - pool->coming);
    if (pool->wanted > 0 && pool->coming == 0)
        wake_wanted(executor);
}

void pool_arrive(struct executor *executor)
{
    executor->pool.coming--;
    wake_wanted(executor);
}

static void appoint_watcher(struct executor *executor)
{
    struct pool *pool = &executor->pool;
    if (pool->workers[pool->watcher].state == WORKER_SPINNING)
        return;
    atomic_store_explicit(&executor->mailboxes[pool->watcher].watches, false, memory_order_relaxed);
    for (pool->watcher = 0; pool->workers[pool->watcher].state != WORKER_SPINNING;)
        pool->watcher++;
    atomic_store_explicit(&executor->mailboxes[pool->watcher].watches, true, memory_order_relaxed);
}

bool pool_has_op_without_runner(const struct executor *executor)
{
    const struct cpu_stream *stream = NULL;
    TAILQ_FOREACH(stream, &executor->ready, ready_link) {
        if (stream->runners == 0)
            return true;
    }
    return false;
}

void pool_keep_watch(struct executor *executor)
{
    struct pool *pool = &executor->pool;
    if (TAILQ_EMPTY(&executor->ready) || pool->running >= executor->engine.threads)
        return;
    if (pool->spinning > 0)
        appoint_watcher(executor);
    else if (pool_has_op_without_runner(executor) || pool_spare_cores(executor) > 0 ||
             (pool->napping == 0 &&
              (executor->engine.threads > executor->cores || executor_cores_lent(executor) > 0)))
        pool_wake(executor, 1);
}

static void dismiss(struct executor *executor, int index)
{
    struct pool *pool = &executor->pool;
    pool_set_state(pool, &pool->workers[index], WORKER_LEAVING);
    mailbox_write(&executor->mailboxes[index], 0, MAIL_DISMISSED);
}

void pool_shed(struct executor *executor)
{
    struct pool *pool = &executor->pool;
    int excess = -pool_spare_cores(executor);
    for (int i = executor->pool.size - 1; i >= 0 && excess > 0 && pool->spinning > 0; i--) {
        if (pool->workers[i].state == WORKER_SPINNING) {
            dismiss(executor, i);
            excess--;
        }
    }
}

void pool_dismiss_all(struct executor *executor)
{
    struct pool *pool = &executor->pool;
    pool->stopping = true;
    for (int i = 0; i < executor->pool.size; i++) {
        if (pool->workers[i].state == WORKER_SPINNING)
            dismiss(executor, i);
        sem_post(&pool->workers[i].alarm);
    }
}
