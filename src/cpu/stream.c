/* The order of ops: queues, events, and which streams are ready. */
#include "base/trace.h"
#include "src/cpu/executor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

kiln_status stream_create(struct executor *executor, struct cpu_stream **out)
{
    const size_t lanes = (size_t)MIN(executor->engine.threads, MAX_LANES);
    struct cpu_stream *stream = *out =
        aligned_alloc(CACHE_LINE, sizeof *stream + lanes * sizeof(struct lane));
    if (!stream)
        return FAIL_NO_MEMORY();
    *stream =
        (struct cpu_stream){.base = {&executor->engine, trace_add_stream(executor->log->trace)},
                            .owners = 1,
                            .head_serial = NO_SERIAL,
                            .wake_after = NO_SERIAL};
    TAILQ_INSERT_TAIL(&executor->streams, stream, all_link);
    return KILN_OK;
}

void stream_release(struct cpu_stream *stream)
{
    if (--stream->owners > 0)
        return;
    struct executor *executor = executor_of(stream);
    fault_merge_earliest(&executor->orphan_fault, &stream->fault);
    TAILQ_REMOVE(&executor->streams, stream, all_link);
    free(stream);
}

static void publish_ready(struct executor *executor, int change)
{
    const struct cpu_stream *first = TAILQ_FIRST(&executor->ready);
    const int count = atomic_load_explicit(&executor->ready_count, memory_order_relaxed);
    atomic_store_explicit(&executor->ready_count, count + change, memory_order_relaxed);
    atomic_store_explicit(&executor->offer, first ? first->head->serial : 0, memory_order_relaxed);
}

static void become_ready(struct cpu_stream *stream)
{
    struct executor *executor = executor_of(stream);
    TAILQ_INSERT_TAIL(&executor->ready, stream, ready_link);
    stream->ready = true;
    runner_deal(stream);
    atomic_store_explicit(&executor->activity, stream->head->serial, memory_order_relaxed);
    publish_ready(executor, 1);
}

void stream_leave_ready(struct cpu_stream *stream, bool again)
{
    struct executor *executor = executor_of(stream);
    if (again && !TAILQ_NEXT(stream, ready_link))
        return;
    TAILQ_REMOVE(&executor->ready, stream, ready_link);
    if (again)
        TAILQ_INSERT_TAIL(&executor->ready, stream, ready_link);
    stream->ready = again;
    publish_ready(executor, again ? 0 : -1);
}

static void pop(struct cpu_stream *stream)
{
    struct executor *executor = executor_of(stream);
    struct op *op = stream->head;
    if (__builtin_expect(op->times != NULL, 0))
        tracing_finish(stream, op);
    stream->head = op->next;
    stream->length--;
    const uint64_t serial = stream->head ? stream->head->serial : NO_SERIAL;
    atomic_store_explicit(&stream->head_serial, serial, memory_order_relaxed);
    if (serial > stream->wake_after) {
        stream->wake_after = NO_SERIAL;
        pthread_cond_broadcast(&executor->progress);
    }
    op_recycle(executor, op);
}

/* Adds the streams that were parked on the mark to `woken`. */
static void complete_mark(struct cpu_stream *stream, struct mark *mark, struct cpu_stream **woken)
{
    mark->done = true;
    mark->time = clock_now();
    fault_merge(&mark->fault, &stream->fault);
    while (mark->parked) {
        struct cpu_stream *parked = mark->parked;
        mark->parked = parked->next_parked;
        parked->next_parked = *woken;
        *woken = parked;
    }
}

/* Passes the records and the fulfilled waits at the head, which need no runner. */
static void advance_one(struct cpu_stream *stream, struct cpu_stream **woken)
{
    struct executor *executor = executor_of(stream);
    for (struct op *op = stream->head; op; op = stream->head) {
        if (op->kind == OP_RECORD) {
            complete_mark(stream, op->mark, woken);
        } else if (op->kind != OP_WAIT) {
            become_ready(stream);
            return;
        } else if (op->mark->done) {
            fault_merge(&stream->fault, &op->mark->fault);
        } else {
            if (op->times)
                op->times->start = clock_now();
            stream->next_parked = op->mark->parked;
            op->mark->parked = stream;
            return;
        }
        mark_release(executor, op->mark);
        pop(stream);
    }
    TAILQ_REMOVE(&executor->busy, stream, busy_link);
    stream_release(stream);
}

/* A list in place of recursion, since a chain of waits can be as long as there are streams. */
static void advance(struct cpu_stream *stream)
{
    stream->next_parked = NULL;
    while (stream) {
        struct cpu_stream *woken = stream->next_parked;
        advance_one(stream, &woken);
        stream = woken;
    }
}

void stream_push(struct cpu_stream *stream, struct op *op)
{
    struct executor *executor = executor_of(stream);
    op->serial = ++executor->serial;
    if (stream->length++ > 0) {
        stream->tail = stream->tail->next = op;
        return;
    }
    stream->head = stream->tail = op;
    atomic_store_explicit(&stream->head_serial, op->serial, memory_order_relaxed);
    stream->owners++;
    TAILQ_INSERT_TAIL(&executor->busy, stream, busy_link);
    advance(stream);
}

static void pop_finished(struct cpu_stream *stream)
{
    const struct op *op = stream->head;
    struct fault *fault = &stream->fault;
    if (op->kind == OP_LAUNCH && op->launch.raised && fault->serial == 0) {
        fault->serial = op->serial;
        fault->block = op->launch.raised_block;
        memcpy(fault->values, op->launch.raised_values, sizeof fault->values);
        snprintf(fault->kernel, sizeof fault->kernel, "%s", op->launch.routine->kernel->name);
    }
    pop(stream);
}

void stream_finish(struct cpu_stream *stream, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pop_finished(stream);
    advance(stream);
}
