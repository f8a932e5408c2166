#include "src/cpu/tracing.h"

#include "base/trace.h"

static struct trace_event describe_work(const struct op *op, const char *tier, int64_t blocks)
{
    const struct trace_number serial = {"op", (int64_t)op->serial};
    if (op->kind == OP_LAUNCH)
        return (struct trace_event){.name = op->launch.routine->kernel->name,
                                    .numbers = {serial, {"blocks", blocks}},
                                    .note_key = "tier",
                                    .note = tier};
    return (struct trace_event){.name = op->kind == OP_COPY ? "copy" : "zero", .numbers = {serial}};
}

void tracing_run(const struct op *op, int64_t first, int64_t end)
{
    struct op_times *times = op->times;
    const char *tier = NULL;
    if (op->kind == OP_LAUNCH)
        times->tier = tier = routine_trace_tier(op->launch.routine, &op->launch.dispatch);
    struct trace_event event = describe_work(op, tier, end - first);
    event.category = "worker";
    event.start = clock_now();
    op_run(op, first, end);
    event.end = clock_now();
    for (int64_t seen = 0; !atomic_compare_exchange_strong(&times->start, &seen, event.start);)
        if (seen <= event.start)
            break;
    for (int64_t seen = 0; !atomic_compare_exchange_strong(&times->end, &seen, event.end);)
        if (seen >= event.end)
            break;
    trace_add(times->trace, &event);
}

/* A record is a moment, and so is a wait for one that was done. */
static struct trace_event describe_event(const struct op *op)
{
    const int64_t parked = op->times->start;
    return (struct trace_event){.name = op->kind == OP_WAIT ? "wait for event" : "record event",
                                .start = parked ? parked : clock_now(),
                                .end = parked ? 0 : TRACE_INSTANT,
                                .numbers = {{"record", (int64_t)op->record->base.serial}}};
}

void tracing_finish(const struct stream *stream, const struct op *op)
{
    struct op_times *times = op->times;
    struct trace_event event;
    if (op->kind == OP_RECORD || op->kind == OP_WAIT) {
        event = describe_event(op);
    } else {
        event = describe_work(op, times->tier, op->blocks);
        event.start = times->start;
        event.end = times->end;
        if (op->kind != OP_LAUNCH)
            event.numbers[1] = (struct trace_number){"bytes", (int64_t)op->memory.bytes};
    }
    event.category = "stream";
    event.track = trace_stream_track(stream->number);
    trace_add(times->trace, &event);
    times->start = times->end = 0;
}
