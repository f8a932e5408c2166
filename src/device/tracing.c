#include "src/device/tracing.h"

#include "base/clock.h"
#include "base/trace.h"

struct call {
    const struct backend *inner;
    struct trace *trace;
    struct trace_event event;
};

/* `stream` may be null. */
static struct call begin(const struct engine *engine, const struct stream *stream, const char *name)
{
    return (struct call){engine->tracing->inner,
                         engine->tracing->trace,
                         {.category = "call",
                          .name = name,
                          .start = clock_now(),
                          .numbers = {{stream ? "stream" : NULL, stream ? stream->number : 0}}}};
}

static struct call begin_moving(const struct stream *stream, const char *name, size_t bytes)
{
    struct call call = begin(stream->engine, stream, name);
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

static kiln_status stream_sync(struct stream *stream)
{
    const struct call call = begin(stream->engine, stream, "sync stream");
    return end(&call, call.inner->stream_sync(stream));
}

static kiln_status event_sync(struct event *event)
{
    const struct call call = begin(event->engine, NULL, "sync event");
    return end(&call, call.inner->event_sync(event));
}

static kiln_status stream_wait(struct stream *stream, struct event *event)
{
    const struct call call = begin(stream->engine, stream, "queue wait");
    return end(&call, call.inner->stream_wait(stream, event));
}

static kiln_status event_record(struct event *event, struct stream *stream)
{
    const struct call call = begin(stream->engine, stream, "queue record");
    return end(&call, call.inner->event_record(event, stream));
}

static kiln_status copy(struct stream *stream, void *dst, const void *src, size_t bytes)
{
    const struct call call = begin_moving(stream, "queue copy", bytes);
    return end(&call, call.inner->copy(stream, dst, src, bytes));
}

static kiln_status zero(struct stream *stream, void *dst, size_t bytes)
{
    const struct call call = begin_moving(stream, "queue zero", bytes);
    return end(&call, call.inner->zero(stream, dst, bytes));
}

static kiln_status write_constant(struct stream *stream, size_t offset, const void *src,
                                  size_t bytes)
{
    const struct call call = begin_moving(stream, "queue constant write", bytes);
    return end(&call, call.inner->write_constant(stream, offset, src, bytes));
}

static kiln_status launch(struct stream *stream, const struct launch *launch)
{
    struct call call = begin(stream->engine, stream, "queue launch");
    call.event.numbers[1] = (struct trace_number){"blocks", launch->blocks};
    call.event.note_key = "kernel";
    call.event.note = launch->routine->kernel->name;
    return end(&call, call.inner->launch(stream, launch));
}

const struct backend *tracing_wrap(struct tracing *tracing, const struct backend *inner,
                                   struct engine *engine, struct trace *trace)
{
    *tracing = (struct tracing){*inner, inner, trace};
    engine->tracing = tracing;
    struct backend *table = &tracing->table;
    table->sync = sync_all;
    table->stream_sync = stream_sync;
    table->event_sync = event_sync;
    table->stream_wait = stream_wait;
    table->event_record = event_record;
    table->copy = copy;
    table->zero = zero;
    table->write_constant = write_constant;
    table->launch = launch;
    return table;
}
