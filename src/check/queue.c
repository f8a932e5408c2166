#include "src/check/queue.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/trace.h"
#include "src/check/checker.h"
#include "src/check/findings.h"
#include "src/check/order.h"

#include <stdlib.h>

static size_t find_free_slot(const struct checker *checker)
{
    size_t slot = 0;
    while (slot < checker->slot_count &&
           (checker->slots[slot].stream ||
            order_at(checker->known, slot) < checker->slots[slot].serial))
        slot++;
    return slot;
}

kiln_status checker_add_stream(struct checker *checker, struct check_stream **out)
{
    const size_t slot = find_free_slot(checker);
    if (slot == checker->slot_count) {
        struct slot *slots = reallocarray(checker->slots, slot + 1, sizeof *slots);
        if (!slots)
            return FAIL_NO_MEMORY();
        checker->slots = slots;
        slots[checker->slot_count++] = (struct slot){0};
    }
    *out = malloc(sizeof **out);
    if (!*out)
        return FAIL_NO_MEMORY();
    **out = (struct check_stream){
        .base = {.engine = &checker->engine, .number = trace_add_stream(checker->log->trace)},
        .owners = 1,
        .slot = slot,
        .number = ++checker->streams};
    checker->slots[slot].stream = *out;
    return KILN_OK;
}

void checker_release_stream(struct checker *checker, struct check_stream *stream)
{
    if (--stream->owners > 0)
        return;
    checker->slots[stream->slot].stream = NULL;
    findings_inherit(&checker->orphans, &stream->findings);
    findings_clear(&stream->findings);
    order_release(stream->order);
    free(stream);
}

kiln_status checker_push(struct checker *checker, struct op *op)
{
    struct check_stream *stream = op->stream;
    op->order = order_join(stream->order, checker->known, checker->slot_count);
    if (!op->order) {
        free(op);
        return FAIL_NO_MEMORY();
    }
    for (size_t slot = 0; op->kind == OP_WAIT && slot < checker->slot_count; slot++)
        op->order->serials[slot] = MAX(op->order->serials[slot], order_at(op->record->order, slot));
    op->serial = ++checker->serial;
    op->previous = checker->slots[stream->slot].serial;
    op->order->serials[stream->slot] = checker->slots[stream->slot].serial = op->serial;
    op->settled = order_retain(checker->known);
    order_release(stream->order);
    stream->order = order_retain(op->order);

    stream->owners++;
    stream->length++;
    if (op->record)
        op->record->base.owners++;
    if (op->kind == OP_LAUNCH)
        refcount_retain(&op->launch.routine->owners);
    if (STAILQ_EMPTY(&checker->ops)) {
        checker->queued_since = clock_now();
        pthread_cond_signal(&checker->work);
    }
    STAILQ_INSERT_TAIL(&checker->ops, op, link);
    return KILN_OK;
}

void checker_pop(struct checker *checker, struct op *op, struct findings *findings)
{
    STAILQ_REMOVE(&checker->ops, op, op, link);
    const struct op *first = STAILQ_FIRST(&checker->ops);
    checker->done = first ? first->serial - 1 : checker->serial;
    checker->slots[op->stream->slot].done = op->serial;
    op->stream->length--;
    findings_add_all(&op->stream->findings, findings);
    findings_clear(findings);
    if (op->kind == OP_RECORD) {
        op->record->base.time = clock_now();
        findings_inherit(&op->record->findings, &op->stream->findings);
    } else if (op->kind == OP_WAIT) {
        findings_inherit(&op->stream->findings, &op->record->findings);
    } else if (op->kind == OP_LAUNCH && refcount_release(&op->launch.routine->owners)) {
        routine_destroy(op->launch.routine);
    }
    event_record_release(&checker->engine, op->record ? &op->record->base : NULL);
    checker_release_stream(checker, op->stream);
    order_release(op->order);
    order_release(op->settled);
    free(op);
}

bool checker_has_done(const struct checker *checker, size_t slot, uint64_t serial)
{
    return serial <= (slot == ALL_SLOTS ? checker->done : checker->slots[slot].done);
}

static bool may_start(const struct checker *checker, const struct op *op)
{
    return checker_has_done(checker, op->stream->slot, op->previous) &&
           (op->kind != OP_WAIT ||
            checker_has_done(checker, op->record->slot, op->record->base.serial));
}

/* The first that can start, or else the kernel that has been waiting longest for another turn. */
struct op *checker_next(const struct checker *checker)
{
    struct op *next = NULL;
    for (struct op *op = STAILQ_FIRST(&checker->ops); op && op->serial <= checker->wanted;
         op = STAILQ_NEXT(op, link)) {
        if (op->turn == 0 && may_start(checker, op))
            return op;
        if (op->turn != 0 && (!next || op->turn < next->turn))
            next = op;
    }
    return next;
}
