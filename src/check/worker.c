/* The thread that runs ops, and waiting for it. */
#include "src/check/race.h"

#include "base/clock.h"
#include "base/thread.h"
#include "base/trace.h"

#include <fenv.h>

/* Work that nobody waits for starts after this long, for a host that polls its own memory. */
#define PATIENCE (3 * SECOND)

static void trace_op(const struct checker *checker, const struct op *op, int64_t start)
{
    const char *name = op->kind == OP_LAUNCH ? op->launch.routine->kernel->name
                       : op->copy.src        ? "copy"
                                             : "zero";
    trace_add(checker->log->trace,
              &(struct trace_event){.category = "stream",
                                    .name = name,
                                    .start = start,
                                    .track = trace_stream_track(op->stream->queue.number),
                                    .numbers = {{"op", (int64_t)op->serial}}});
}

static void run_op(struct checker *checker, const struct op *op, struct findings *findings)
{
    const int64_t start = clock_now();
    struct run run = {.checker = checker, .op = op, .lane = op->stream->lane, .findings = findings};
    struct deed deed = {.serial = op->serial,
                        .stream = op->stream->number,
                        .call = op->copy.call,
                        .routine = op->launch.routine};
    const bool has_hooks = deed.routine && checker->rtc->checked;
    if (has_hooks)
        deed.code = code_obtain(deed.routine, op->launch.dispatch.entry);
    if (history_settle(&checker->history, op->settled))
        memory_forget_host(&checker->memory);
    if (deed.code || !has_hooks)
        run.deed = history_begin(&checker->history, run.lane, op->order, deed);
    if (!run.deed) {
        findings->starved = true;
        return;
    }
    run.first_epoch = run.deed->first_epoch;
    run.records = checker->history.records;
    memory_open(&checker->memory, op->serial);
    race_start_block(&run);
    if (op->kind == OP_LAUNCH)
        run_launch(&run);
    else
        run_copy(&run);
    report_hazards(&run);
    run_free(&run);
    trace_op(checker, op, start);
}

static void take_turn(struct checker *checker)
{
    const struct op *op = STAILQ_FIRST(&checker->ops);
    struct findings findings = {0};
    checker->is_running = true;
    if (op->kind == OP_LAUNCH || op->kind == OP_COPY) {
        pthread_mutex_unlock(&checker->lock);
        run_op(checker, op, &findings);
        pthread_mutex_lock(&checker->lock);
    }
    if (op->serial >= checker->wanted) {
        memory_shut(&checker->memory);
        checker->is_running = false;
        if (checker->waiters == 0) /* else they do it, for the loans that their sync leaves */
            loans_arm(&checker->loans, &findings);
    }
    checker_pop(checker, &findings);
    memory_collect(&checker->memory, checker->done + 1);
    pthread_cond_broadcast(&checker->progress);
}

static void *work(void *context)
{
    struct checker *checker = context;
    fesetmode(FE_DFL_MODE);
    pthread_mutex_lock(&checker->lock);
    while (!checker->stopping) {
        const int64_t due =
            STAILQ_EMPTY(&checker->ops) ? CLOCK_NEVER : checker->queued_since + PATIENCE;
        if (checker->done < checker->wanted) {
            take_turn(checker);
            checker->queued_since = clock_now();
        } else if (clock_now() >= due) {
            checker->wanted = checker->serial;
        } else {
            thread_wait_until(&checker->work, &checker->lock, due);
        }
    }
    pthread_mutex_unlock(&checker->lock);
    return NULL;
}

kiln_status checker_start(struct checker *checker)
{
    return thread_start(&checker->worker, WORKER_STACK_BYTES, work, checker);
}

void checker_stop(struct checker *checker)
{
    pthread_mutex_lock(&checker->lock);
    checker->stopping = true;
    pthread_cond_signal(&checker->work);
    pthread_mutex_unlock(&checker->lock);
    pthread_join(checker->worker, NULL);
}

void checker_want(struct checker *checker, uint64_t serial)
{
    if (serial <= checker->wanted)
        return;
    checker->wanted = serial;
    pthread_cond_signal(&checker->work);
}

kiln_status checker_wait(struct checker *checker, uint64_t serial, int64_t deadline)
{
    checker_want(checker, serial);
    checker->waiters++;
    while (checker->done < serial &&
           thread_wait_until(&checker->progress, &checker->lock, deadline))
        continue;
    checker->waiters--;
    if (checker->done >= serial)
        return KILN_OK;
    const struct op *op = STAILQ_FIRST(&checker->ops);
    return op->kind == OP_LAUNCH
               ? FAIL(KILN_ERR_TIMEOUT, "the timeout passed while kernel `%s` had not finished",
                      op->launch.routine->kernel->name)
               : FAIL(KILN_ERR_TIMEOUT, "the timeout passed while a stream was writing memory");
}
