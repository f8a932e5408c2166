#include "src/cpu/wait.h"

#include "base/float_mode.h"
#include "src/cpu/stop.h"
#include "src/cpu/turn.h"

#define STOP_TIME (100 * MILLISECOND)
#define NUDGE_PERIOD MILLISECOND

struct waiter {
    pthread_t thread;
    LIST_ENTRY(waiter) link;
};

static uint64_t head_serial(const struct cpu_stream *stream)
{
    return atomic_load_explicit(&stream->head_serial, memory_order_relaxed);
}

/* The last vacancy goes to the stream whose turn it is, or a waiter could starve the others. */
static bool may_take_turn(const struct cpu_stream *stream)
{
    const struct executor *executor = executor_of(stream);
    const int vacant = executor_capacity(executor) - executor->pool.running;
    return stream->ready && vacant > (TAILQ_FIRST(&executor->ready) == stream ? 0 : 1);
}

static void take_turn(struct cpu_stream *stream)
{
    femode_t mode;
    float_mode_enter(&mode);
    pool_shed(executor_of(stream));
    turn_take(stream, 0, false);
    float_mode_leave(&mode);
}

/* Returns whether the head has moved on. */
static bool spin(struct cpu_stream *stream, bool may_work)
{
    struct executor *executor = executor_of(stream);
    const uint64_t head = head_serial(stream);
    stream->spinning_waiters += may_work;
    executor_unlock(executor);
    for (const int64_t give_up = clock_now() + SPIN_TIME;
         head_serial(stream) == head && clock_now() < give_up;)
        thread_relax();
    executor_lock(executor);
    stream->spinning_waiters -= may_work;
    return head_serial(stream) != head;
}

/* Returns false if the deadline came first. A worker may have this thread's core meanwhile. */
static bool sleep_until_done(struct cpu_stream *stream, uint64_t serial, int64_t deadline)
{
    struct executor *executor = executor_of(stream);
    stream->wake_after = MIN(stream->wake_after, serial);
    executor->pool.sleeping_waiters++;
    pool_keep_watch(executor);
    const bool in_time = thread_wait_until(&executor->progress, &executor->lock, deadline);
    executor->pool.sleeping_waiters--;
    return in_time;
}

/* A waiter that cannot work gives its core to a worker, unless there are cores enough. */
static bool may_spin(const struct executor *executor, bool may_work)
{
    const struct pool *pool = &executor->pool;
    const bool is_missed =
        !may_work && pool->awake < executor->cores && pool->running >= pool->awake;
    return pool_spare_cores(executor) >= is_missed;
}

kiln_status wait_for_stream(struct cpu_stream *stream, uint64_t serial, int64_t deadline)
{
    struct executor *executor = executor_of(stream);
    if (head_serial(stream) > serial)
        return KILN_OK;
    /* A block cannot be left to go on elsewhere, so a wait that may time out runs none. */
    const struct polling *polling = deadline == CLOCK_NEVER ? NULL : poll_current();
    const bool may_work = thread_stack_left() >= KERNEL_STACK_BYTES &&
                          (polling ? polling->deadline == CLOCK_NEVER && stop_start_ticks()
                                   : deadline == CLOCK_NEVER);
    struct waiter waiter = {.thread = pthread_self()};
    bool in_time = true;
    LIST_INSERT_HEAD(&stream->waiters, &waiter, link);
    stream->owners++;
    executor->pool.waiters++;
    while (head_serial(stream) <= serial && in_time) {
        stream->wake_after = MIN(stream->wake_after, serial);
        if (may_work && may_take_turn(stream)) {
            take_turn(stream);
            in_time = !polling || head_serial(stream) > serial ||
                      (!polling->has_given_up && clock_now() < deadline);
            continue;
        }
        pool_keep_watch(executor);
        if (may_spin(executor, may_work) && spin(stream, may_work))
            in_time = deadline == CLOCK_NEVER || clock_now() < deadline;
        else if (head_serial(stream) <= serial)
            in_time = sleep_until_done(stream, serial, deadline);
    }
    LIST_REMOVE(&waiter, link);
    executor->pool.waiters--;
    pool_keep_watch(executor); /* for whatever this thread's last op made ready */
    const bool done = head_serial(stream) > serial;
    kiln_status status = KILN_OK;
    if (!done && stream->head->kind == OP_LAUNCH)
        status = FAIL(KILN_ERR_TIMEOUT, "the timeout passed while kernel `%s` had not finished",
                      stream->head->launch.routine->kernel->name);
    else if (!done)
        status = FAIL(KILN_ERR_TIMEOUT, "the timeout passed while a stream was %s",
                      stream->head->kind == OP_WAIT ? "waiting for an event" : "writing memory");
    stream_release(stream);
    return status;
}

static void nudge_runners(const struct cpu_stream *stream)
{
    const struct pool *pool = &executor_of(stream)->pool;
    const struct waiter *waiter = NULL;
    for (const struct worker *worker = pool->workers; worker < pool->workers + pool->size; worker++)
        if (worker->id != 0 && (worker->leads || worker->state == WORKER_HELPING))
            stop_nudge(worker->thread);
    LIST_FOREACH(waiter, &stream->waiters, link) {
        stop_nudge(waiter->thread);
    }
}

kiln_status wait_for_stop(struct cpu_stream *stream)
{
    const uint64_t serial = executor_of(stream)->serial;
    const int64_t deadline = clock_now() + STOP_TIME;
    for (struct op *op = stream->head; op; op = op->next)
        op->is_stopped = true;
    for (;;) {
        const kiln_status status = wait_for_stream(stream, serial, clock_now() + NUDGE_PERIOD);
        if (status == KILN_OK || clock_now() >= deadline)
            return status;
        nudge_runners(stream);
    }
}

kiln_status wait_for_all(struct executor *executor, uint64_t serial, int64_t deadline)
{
    for (struct cpu_stream *stream = TAILQ_FIRST(&executor->busy); stream;) {
        if (head_serial(stream) > serial) {
            stream = TAILQ_NEXT(stream, busy_link);
            continue;
        }
        TRY(wait_for_stream(stream, serial, deadline));
        stream = TAILQ_FIRST(&executor->busy); /* the list has changed meanwhile */
    }
    return KILN_OK;
}
