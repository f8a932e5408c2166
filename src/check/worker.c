#include "src/check/worker.h"

#include "base/clock.h"
#include "base/loader.h"
#include "base/thread.h"
#include "base/trace.h"
#include "src/check/checker.h"
#include "src/check/copy.h"
#include "src/check/history.h"
#include "src/check/launch.h"
#include "src/check/loans.h"
#include "src/check/memory.h"
#include "src/check/queue.h"

#include <fenv.h>
#include <stdlib.h>

/* Work that nobody waits for starts after this long, for a host that polls its own memory. Once a
 * host seems to do that, it starts after the second. */
#define PATIENCE (3 * SECOND)
#define SHORT_PATIENCE (SECOND / 500)

/* While a query waits, the host cannot touch device memory unseen. */
#define QUERY_WAIT (SECOND / 2)

/* When the ops that nobody waits for are to start. Once that has passed, they are wanted. */
static int64_t lose_patience(struct checker *checker)
{
    if (checker->wanted == checker->serial)
        return CLOCK_NEVER;
    const int64_t due = checker->queued_since + (checker->is_polled ? SHORT_PATIENCE : PATIENCE);
    if (clock_now() >= due) {
        checker->wanted = checker->serial;
        checker->is_unasked = true;
    }
    return due;
}

/* For a kernel that spins; without the lock. It returns once other ops have had their turn. If no
 * further thread can be had, the kernel keeps the turn and tries again later. */
static void yield(struct checker *checker)
{
    pthread_mutex_lock(&checker->lock);
    struct op *op = checker->running;
    op->turn = ++checker->turns;
    checker->loans.in_use = (struct extent){0};
    lose_patience(checker);
    struct op *next = checker_next(checker);
    if (next != op && (next->turn != 0 || checker->busy_workers < checker->worker_count ||
                       checker_start(checker) == KILN_OK)) {
        checker->running = next;
        pthread_cond_broadcast(&checker->work);
        while (checker->running != op)
            pthread_cond_wait(&checker->work, &checker->lock);
    }
    pthread_mutex_unlock(&checker->lock);
}

static void trace_op(const struct checker *checker, const struct op *op, int64_t start)
{
    const char *name = op->kind == OP_LAUNCH ? op->launch.routine->kernel->name
                       : op->copy.src        ? "copy"
                                             : "zero";
    trace_add(checker->log->trace,
              &(struct trace_event){.category = "stream",
                                    .name = name,
                                    .start = start,
                                    .track = trace_stream_track(op->stream->base.number),
                                    .numbers = {{"op", (int64_t)op->serial}}});
}

/* No op that is still to end can race with those of `settled`. */
static void run_op(struct checker *checker, const struct op *op, const struct order *settled,
                   struct findings *findings)
{
    const int64_t start = clock_now();
    struct run run = {.checker = checker,
                      .op = op,
                      .slot = op->stream->slot,
                      .findings = findings,
                      .yield = yield};
    struct deed deed = {.serial = op->serial,
                        .stream = op->stream->number,
                        .call = op->copy.call,
                        .routine = op->launch.routine};
    if (history_settle(&checker->history, settled))
        memory_forget_host(&checker->memory);
    run.deed = history_begin(&checker->history, run.slot, op->order, deed);
    if (!run.deed) {
        findings->starved = true;
        return;
    }
    run.first_epoch = run.deed->first_epoch;
    run.records = checker->history.records;
    memory_open(&checker->memory, op->serial);
    run.block_epoch = run.phase_epoch = run_next_epoch(&run);
    if (op->kind == OP_LAUNCH)
        run_launch(&run);
    else
        run_copy(&run);
    trace_op(checker, op, start);
}

static void take_turn(struct checker *checker)
{
    struct op *op = checker->running;
    struct check_stream *stream = op->stream;
    struct findings findings = {0};
    op->turn = ++checker->turns;
    if (op->kind == OP_LAUNCH || op->kind == OP_COPY) {
        const struct order *settled = STAILQ_FIRST(&checker->ops)->settled;
        checker->busy_workers++;
        pthread_mutex_unlock(&checker->lock);
        run_op(checker, op, settled, &findings);
        pthread_mutex_lock(&checker->lock);
        if (--checker->busy_workers == 0)
            heap_forget_freed(&checker->heap);
    }
    checker->loans.in_use = (struct extent){0};
    stream->owners++;
    checker_pop(checker, op, &findings);
    checker->running = checker_next(checker);
    if (!checker->running) {
        memory_shut(&checker->memory);
        if (checker->waiters == 0) /* else they do it, for the loans that their sync leaves */
            loans_arm(&checker->loans, &stream->findings);
    } else if (checker->running->turn != 0) {
        pthread_cond_broadcast(&checker->work);
    }
    checker_release_stream(checker, stream);
    memory_collect(&checker->memory, checker->done + 1);
    checker->queued_since = clock_now();
    pthread_cond_broadcast(&checker->progress);
}

static void *work(void *context)
{
    struct checker *checker = context;
    fesetmode(FE_DFL_MODE);
    loader_delegate();
    pthread_mutex_lock(&checker->lock);
    while (!checker->stopping) {
        const int64_t due = checker->running ? CLOCK_NEVER : lose_patience(checker);
        if (!checker->running)
            checker->running = checker_next(checker);
        if (checker->running && checker->running->turn == 0)
            take_turn(checker);
        else
            thread_wait_until(&checker->work, &checker->lock, due);
    }
    pthread_mutex_unlock(&checker->lock);
    return NULL;
}

kiln_status checker_start(struct checker *checker)
{
    pthread_t *workers = reallocarray(checker->workers, checker->worker_count + 1, sizeof *workers);
    if (!workers)
        return FAIL_NO_MEMORY();
    checker->workers = workers;
    TRY(thread_start(&workers[checker->worker_count], checker->cpus, WORKER_STACK_BYTES, work,
                     checker));
    checker->worker_count++;
    return KILN_OK;
}

void checker_stop(struct checker *checker)
{
    pthread_mutex_lock(&checker->lock);
    checker->stopping = true;
    pthread_cond_broadcast(&checker->work);
    pthread_mutex_unlock(&checker->lock);
    for (size_t i = 0; i < checker->worker_count; i++)
        pthread_join(checker->workers[i], NULL);
}

static bool await(struct checker *checker, size_t slot, uint64_t serial, int64_t deadline)
{
    if (serial > checker->wanted) {
        checker->wanted = serial;
        checker->is_unasked = false;
        pthread_cond_broadcast(&checker->work);
    }
    checker->waiters++;
    while (!checker_has_done(checker, slot, serial) &&
           thread_wait_until(&checker->progress, &checker->lock, deadline))
        continue;
    checker->waiters--;
    return checker_has_done(checker, slot, serial);
}

kiln_status checker_wait(struct checker *checker, size_t slot, uint64_t serial, int64_t deadline)
{
    if (await(checker, slot, serial, deadline))
        return KILN_OK;
    const struct op *op = checker->running ? checker->running : STAILQ_FIRST(&checker->ops);
    return op->kind == OP_LAUNCH
               ? FAIL(KILN_ERR_TIMEOUT, "the timeout passed while kernel `%s` had not finished",
                      op->launch.routine->kernel->name)
               : FAIL(KILN_ERR_TIMEOUT, "the timeout passed while a stream was writing memory");
}

void checker_nudge(struct checker *checker, size_t slot, uint64_t serial)
{
    await(checker, slot, serial, clock_now() + (checker->running ? 0 : QUERY_WAIT));
    loans_arm(&checker->loans, &checker->orphans);
}
