/* The workers: they take turns at ready streams, spin for a moment, and sleep. */
#include "base/cpus.h"
#include "base/float_mode.h"
#include "base/loader.h"
#include "src/cpu/executor.h"

#include <sched.h>
#include <stdlib.h>

#define WORKER_STACK_BYTES (2 * KERNEL_STACK_BYTES)

/* Each look that a spinner takes costs the thread that queues work a cache miss. So a worker looks
 * often while it finds work that is worth joining, and ever more rarely while it does not. */
#define LONGEST_PAUSE (2 * MICROSECOND)
#define SECOND_LOOK 500 /* the longest pause before an offer is taken up */
#define WORTH_JOINING MICROSECOND

#define HELD_BACK_TIME (2 * MILLISECOND)
#define BETWEEN_MOVES MILLISECOND /* one costs tens of microseconds */

int64_t pool_pause(int64_t nanoseconds)
{
    const int64_t until = clock_now() + nanoseconds;
    int64_t now = 0;
    do {
        thread_relax();
        now = clock_now();
    } while (now < until);
    return now;
}

bool pool_has_spare_core(const struct executor *executor)
{
    const int lent = executor->engine.threads - executor_capacity(executor);
    return executor->pool.running + executor->pool.spinning + lent < executor->cpus;
}

void pool_recruit(struct executor *executor, int most)
{
    struct pool *pool = &executor->pool;
    const int vacant = executor->engine.threads - pool->running;
    const int coming = pool->spinning + pool->wakeups;
    const int enough = MIN(vacant, coming + MIN(most, pool->sleeping - pool->wakeups));
    int64_t blocks = 0;
    for (const struct cpu_stream *stream = TAILQ_FIRST(&executor->ready); stream && blocks < enough;
         stream = TAILQ_NEXT(stream, ready_link))
        blocks += MAX(1, stream->head->blocks - stream->head->runners);
    for (int64_t i = coming; i < MIN(blocks, enough); i++) {
        pool->wakeups++;
        pool->waker_cpu = sched_getcpu();
        pthread_cond_signal(&pool->work);
    }
}

void pool_announce(struct executor *executor)
{
    const int coming = executor->pool.spinning + executor->pool.wakeups;
    const struct cpu_stream *last = TAILQ_LAST(&executor->ready, streams);
    if (last && last->head->runners == 0 &&
        coming < atomic_load_explicit(&executor->ready_count, memory_order_relaxed))
        pool_recruit(executor, 1);
}

/* Without the lock. True once an op has been on offer for a whole pause: the thread that queued a
 * tiny op and waits for it is quicker alone. False once nothing has happened for SPIN_TIME. */
static bool spin_for_offer(const struct executor *executor, int64_t *pause)
{
    uint64_t seen_offer = 0;
    uint64_t seen_activity = atomic_load_explicit(&executor->activity, memory_order_relaxed);
    int64_t now = clock_now();
    for (int64_t give_up = now + SPIN_TIME; now < give_up;) {
        now = pool_pause(seen_offer ? MIN(*pause, SECOND_LOOK) : *pause);
        const uint64_t offer = atomic_load_explicit(&executor->offer, memory_order_relaxed);
        const uint64_t activity = atomic_load_explicit(&executor->activity, memory_order_relaxed);
        if (offer != 0 && offer == seen_offer)
            return true;
        if (activity != seen_activity)
            give_up = now + SPIN_TIME;
        if (seen_offer != 0 || (offer == 0 && activity != seen_activity))
            *pause = MIN(2 * *pause, LONGEST_PAUSE); /* an op was done without this worker */
        seen_offer = offer;
        seen_activity = activity;
    }
    *pause = SHORTEST_PAUSE;
    return false;
}

static bool has_work(const struct executor *executor)
{
    return !TAILQ_EMPTY(&executor->ready) && executor->pool.running < executor_capacity(executor);
}

/* One core is left to the thread that queues the work, unless that waits or runs blocks itself. */
static bool may_spin(const struct executor *executor)
{
    const struct pool *pool = &executor->pool;
    return pool->running < executor_capacity(executor) && pool->spinning + 1 < executor->cpus &&
           pool->running + pool->spinning + (pool->waiters == 0) < executor->cpus;
}

/* When no core is idle, Linux tends to wake a thread on the waker's, and to leave it there for
 * milliseconds: the two then take turns where they could run side by side. */
static void leave_waker(struct executor *executor)
{
    struct pool *pool = &executor->pool;
    const int cpu = sched_getcpu();
    if (cpu != pool->waker_cpu || executor->cpus == 1 || pool->running >= executor->cpus ||
        clock_now() - pool->last_move < BETWEEN_MOVES)
        return;
    pool->last_move = clock_now();
    pool->spinning++;
    executor_unlock(executor);
    cpus_move_off(cpu);
    executor_lock(executor);
    pool->spinning--;
}

static void idle(struct executor *executor, int64_t *pause)
{
    struct pool *pool = &executor->pool;
    if (may_spin(executor)) {
        pool->spinning++;
        executor_unlock(executor);
        const bool offered = spin_for_offer(executor, pause);
        executor_lock(executor);
        pool->spinning--;
        if (offered || has_work(executor))
            return;
    }
    pool->sleeping++;
    /* Work that is left for a compiler's sake needs another look: nobody says when that ends. */
    const bool held_back =
        !TAILQ_EMPTY(&executor->ready) && pool->running < executor->engine.threads;
    const int64_t deadline = held_back ? clock_now() + HELD_BACK_TIME : CLOCK_NEVER;
    for (bool in_time = true; pool->wakeups == 0 && !pool->stopping && in_time;)
        in_time = thread_wait_until(&pool->work, &executor->lock, deadline);
    pool->sleeping--;
    if (pool->wakeups > 0) {
        pool->wakeups--;
        leave_waker(executor);
    }
}

static void *work(void *context)
{
    struct executor *executor = context;
    pthread_setname_np(pthread_self(), "kiln-worker");
    loader_delegate();
    fesetenv(FE_DFL_ENV);
    executor_lock(executor);
    for (int64_t pause = SHORTEST_PAUSE; !executor->pool.stopping;) {
        const int64_t started = clock_now();
        int64_t turns = 0;
        for (; has_work(executor); turns++)
            runner_take_turn(TAILQ_FIRST(&executor->ready));
        const bool worthwhile = turns > 0 && clock_now() - started > turns * WORTH_JOINING;
        pause = worthwhile ? SHORTEST_PAUSE : MIN(2 * pause, LONGEST_PAUSE);
        if (!executor->pool.stopping)
            idle(executor, &pause);
    }
    executor_unlock(executor);
    return NULL;
}

/* Starting a thread takes tens of microseconds, which on many cores would be most of the time to a
 * first result. So the first worker starts the others, and one worker is enough to run anything. */
static void *start_others_and_work(void *context)
{
    struct executor *executor = context;
    struct pool *pool = &executor->pool;
    for (pool->started = 1; pool->started < executor->engine.threads; pool->started++) {
        if (thread_start(&pool->threads[pool->started], WORKER_STACK_BYTES, work, executor)) {
            log_write(executor->log, KILN_LOG_WARN, "running with %d of %d workers: %s",
                      pool->started, executor->engine.threads, kiln_last_error());
            break;
        }
    }
    return work(executor);
}

kiln_status pool_start(struct executor *executor)
{
    struct pool *pool = &executor->pool;
    pool->threads = calloc((size_t)executor->engine.threads, sizeof *pool->threads);
    if (!pool->threads)
        return FAIL_NO_MEMORY();
    const kiln_status status =
        thread_start(&pool->threads[0], WORKER_STACK_BYTES, start_others_and_work, executor);
    if (status != KILN_OK)
        free(pool->threads);
    return status;
}

void pool_stop(struct executor *executor)
{
    struct pool *pool = &executor->pool;
    executor_lock(executor);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->work);
    executor_unlock(executor);
    pthread_join(pool->threads[0], NULL);
    for (int i = 1; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool->threads);
}
