#include "src/device/tracing.h"

#include "base/clock.h"
#include "base/trace.h"

struct call {
    const struct backend *inner;
    struct trace *trace;
    struct trace_event event;
};

/* `queue` may be null. */
static struct call begin(const struct engine *engine, const struct queue *queue, const char *name)
{
    return (struct call){engine->tracing->inner,
                         engine->tracing->trace,
                         {.category = "call",
                          .name = name,
                          .start = clock_now(),
                          .numbers = {{queue ? "stream" : NULL, queue ? queue->number : 0}}}};
}

static struct call begin_moving(const struct queue *queue, const char *name, size_t bytes)
{
    struct call call = begin(queue->engine, queue, name);
    call.event.numbers[1] = (struct trace_number){"bytes", (int64_t)bytes};
    return call;
}

static kiln_status end(const struct call *call, kiln_status status)
{
    trace_add(call->trace, &call->event);
    return status;
}

static kiln_status sync_all(struct engine *engine, bool collect)
{
    const struct call call = begin(engine, NULL, "sync device");
    return end(&call, call.inner->sync(engine, collect));
}

static kiln_status queue_sync(struct queue *queue)
{
    const struct call call = begin(queue->engine, queue, "sync stream");
    return end(&call, call.inner->queue_sync(queue));
}

static kiln_status marker_sync(struct marker *marker)
{
    const struct call call = begin(marker->engine, NULL, "sync event");
    return end(&call, call.inner->marker_sync(marker));
}

static kiln_status queue_wait(struct queue *queue, struct marker *marker)
{
    const struct call call = begin(queue->engine, queue, "queue wait");
    return end(&call, call.inner->queue_wait(queue, marker));
}

static kiln_status marker_record(struct marker *marker, struct queue *queue)
{
    const struct call call = begin(queue->engine, queue, "queue record");
    return end(&call, call.inner->marker_record(marker, queue));
}

static kiln_status copy(struct queue *queue, void *dst, const void *src, size_t bytes)
{
    const struct call call = begin_moving(queue, "queue copy", bytes);
    return end(&call, call.inner->copy(queue, dst, src, bytes));
}

static kiln_status zero(struct queue *queue, void *dst, size_t bytes)
{
    const struct call call = begin_moving(queue, "queue zero", bytes);
    return end(&call, call.inner->zero(queue, dst, bytes));
}

static kiln_status write_constant(struct queue *queue, size_t offset, const void *src, size_t bytes)
{
    const struct call call = begin_moving(queue, "queue constant write", bytes);
    return end(&call, call.inner->write_constant(queue, offset, src, bytes));
}

static kiln_status launch(struct queue *queue, const struct launch *launch)
{
    struct call call = begin(queue->engine, queue, "queue launch");
    call.event.numbers[1] = (struct trace_number){"blocks", launch->blocks};
    call.event.note_key = "kernel";
    call.event.note = launch->routine->kernel->name;
    return end(&call, call.inner->launch(queue, launch));
}

const struct backend *tracing_wrap(struct tracing *tracing, const struct backend *inner,
                                   struct engine *engine, struct trace *trace)
{
    *tracing = (struct tracing){*inner, inner, trace};
    engine->tracing = tracing;
    struct backend *table = &tracing->table;
    table->sync = sync_all;
    table->queue_sync = queue_sync;
    table->marker_sync = marker_sync;
    table->queue_wait = queue_wait;
    table->marker_record = marker_record;
    table->copy = copy;
    table->zero = zero;
    table->write_constant = write_constant;
    table->launch = launch;
    return table;
}
