#include "src/cpu/stream.h"

#include "base/trace.h"
#include "src/cpu/tracing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

kiln_status stream_create(struct executor *executor, struct cpu_stream **out)
{
    const size_t cores = (size_t)executor->cores;
    const size_t bytes =
        roundup(sizeof **out + cores * (sizeof(struct share) + sizeof(uint32_t)), CACHE_PAIR);
    struct cpu_stream *stream = *out = aligned_alloc(CACHE_PAIR, bytes);
    if (!stream)
        return FAIL_NO_MEMORY();
    memset(stream, 0, bytes);
    stream->base = (struct stream){.engine = &executor->engine,
                                   .number = trace_add_stream(executor->log->trace)};
    stream->owners = 1;
    stream->head_serial = stream->wake_after = NO_SERIAL;
    stream->deal.shares = stream->shares;
    stream->given = (uint32_t *)(stream->shares + cores);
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
    const int count = atomic_load_explicit(&executor->ready_count, memory_order_relaxed) + change;
    const uint64_t offer =
        first ? 2 * first->head->serial + (count > 1 || first->runners == 0 ? OFFER_URGENT : 0) : 0;
    atomic_store_explicit(&executor->ready_count, count, memory_order_relaxed);
    atomic_store_explicit(&executor->offer, offer, memory_order_relaxed);
}

static void become_ready(struct cpu_stream *stream)
{
    struct executor *executor = executor_of(stream);
    TAILQ_INSERT_TAIL(&executor->ready, stream, ready_link);
    stream->ready = true;
    stream->deal.op = NULL;
    atomic_store_explicit(&executor->activity, stream->head->serial, memory_order_relaxed);
    publish_ready(executor, 1);
}

void stream_leave_ready(struct cpu_stream *stream, bool again)
{
    struct executor *executor = executor_of(stream);
    if (!again || TAILQ_NEXT(stream, ready_link)) {
        TAILQ_REMOVE(&executor->ready, stream, ready_link);
        if (again)
            TAILQ_INSERT_TAIL(&executor->ready, stream, ready_link);
    }
    stream->ready = again;
    publish_ready(executor, again ? 0 : -1);
}

void stream_deal(struct cpu_stream *stream)
{
    const int cores = executor_of(stream)->cores;
    if (stream->deal.op)
        return;
    if (++stream->deal.number == 0) {
        for (int i = 0; i < cores; i++)
            stream->shares[i].claimed = stream->given[i] = 0;
        stream->deal.number = 1;
    }
    deal_plan(&stream->deal, stream->head, estimate_find(stream->estimates, stream->head, cores),
              cores);
    stream->vacant_shares = stream->deal.width;
    stream->effort = (struct effort){0};
}

int stream_give_share(struct cpu_stream *stream, int preferred, bool or_any)
{
    const uint32_t number = stream->deal.number;
    int share = preferred;
    if (share >= stream->deal.width || stream->given[share] == number) {
        if (!or_any || stream->vacant_shares == 0)
            return NO_SHARE;
        for (share = 0; stream->given[share] == number;)
            share++;
    }
    stream->given[share] = number;
    stream->vacant_shares--;
    return share;
}

static void pop(struct cpu_stream *stream)
{
    struct executor *executor = executor_of(stream);
    struct op *op = stream->head;
    if (__builtin_expect(op->times != NULL, 0))
        tracing_finish(&stream->base, op);
    stream->head = op->next;
    stream->length--;
    const uint64_t serial = stream->head ? stream->head->serial : NO_SERIAL;
    atomic_store_explicit(&stream->head_serial, serial, memory_order_relaxed);
    if (serial > stream->wake_after) {
        stream->wake_after = NO_SERIAL;
        pthread_cond_broadcast(&executor->progress);
    }
    op_recycle(&executor->spares, op);
}

/* Adds the streams that were parked on the record to `woken`. */
static void complete_record(struct cpu_stream *stream, struct cpu_record *record,
                            struct cpu_stream **woken)
{
    record->done = true;
    record->base.time = clock_now();
    fault_merge(&record->fault, &stream->fault);
    while (record->parked) {
        struct cpu_stream *parked = record->parked;
        record->parked = parked->next_parked;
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
            complete_record(stream, op->record, woken);
        } else if (op->kind != OP_WAIT) {
            become_ready(stream);
            return;
        } else if (op->record->done) {
            fault_merge(&stream->fault, &op->record->fault);
        } else {
            if (op->times)
                op->times->start = clock_now();
            stream->next_parked = op->record->parked;
            op->record->parked = stream;
            return;
        }
        event_record_release(&executor->engine, &op->record->base);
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
    if (op->kind == OP_LAUNCH && op->raised && fault->serial == 0) {
        fault->serial = op->serial;
        fault->block = op->raised_block;
        memcpy(fault->values, op->raised_values, sizeof fault->values);
        snprintf(fault->failure, sizeof fault->failure, "%s", op->failure ? op->failure : "");
        snprintf(fault->kernel, sizeof fault->kernel, "%s", op->launch.routine->kernel->name);
    }
    pop(stream);
}

struct routine *stream_finish(struct cpu_stream *stream, size_t count)
{
    struct routine *unused = NULL;
    for (size_t i = 0; i < count; i++) {
        struct routine *routine =
            stream->head->kind == OP_LAUNCH ? stream->head->launch.routine : NULL;
        pop_finished(stream);
        if (routine && --routine->queued == 0 && refcount_release(&routine->owners)) {
            routine->next_unused = unused;
            unused = routine;
        }
    }
    advance(stream);
    return unused;
}
