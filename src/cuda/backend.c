/* The `cuda` back end: its engine, streams and events. */
#include "base/clock.h"
#include "base/trace.h"
#include "src/cuda/driver.h"
#include "src/cuda/launch.h"
#include "src/cuda/memory.h"
#include "src/cuda/pins.h"
#include "src/cuda/span.h"
#include "src/cuda/stream.h"
#include "src/cuda/timeline.h"
#include "src/cuda/wait.h"

#include <stdlib.h>

struct cuda_event {
    struct event base;
    struct span *latest; /* the one that its latest record sealed; null if never recorded */
};

static struct cuda_event *event_of(struct event *event)
{
    return CONTAINER_OF(event, struct cuda_event, base);
}

/* ---- The engine ---- */

static void destroy(struct engine *engine)
{
    struct timeline *timeline = timeline_enter(engine);
    spans_free(timeline);
    gpu_free(timeline->gpu, timeline->constant);
    driver.cuStreamSynchronize(timeline->gpu->service); /* the pool then gives its memory back */
    timeline_leave(timeline, KILN_OK);
    outcome_clear(&timeline->loss);
    pthread_mutex_destroy(&timeline->lock);
    free(timeline);
}

static kiln_status find_target(int ordinal, struct target *out)
{
    const struct gpu *gpu = NULL;
    TRY(gpu_obtain(ordinal, &gpu));
    *out = (struct target){.processor = PROCESSOR_GPU,
                           .architecture = gpu->architecture,
                           .cuda_major = gpu->driver_version / 1000};
    return KILN_OK;
}

static kiln_status open_gpu(const struct opening *opening, struct engine **out)
{
    const struct gpu *gpu = NULL;
    TRY(gpu_obtain(opening->ordinal, &gpu));
    struct timeline *timeline = malloc(sizeof *timeline);
    if (!timeline)
        return FAIL_NO_MEMORY();
    *timeline =
        (struct timeline){.engine = {.threads = gpu->multiprocessors, .hardware = gpu->name},
                          .log = opening->log,
                          .gpu = gpu,
                          .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    TAILQ_INIT(&timeline->streams);
    TAILQ_INIT(&timeline->spares);
    STAILQ_INIT(&timeline->retired);
    timeline_enter(&timeline->engine);
    const cu_result result = gpu_allocate_filled(
        gpu, NULL, (size_t)opening->options->values[OPTION_CONSTANT_SIZE].number,
        &timeline->constant);
    const kiln_status status =
        timeline_leave(timeline, timeline_check(timeline, result, "cannot make constant memory"));
    if (status == KILN_OK)
        *out = &timeline->engine;
    else
        destroy(&timeline->engine);
    return status;
}

/* Clears every fault, and returns that of the earliest launch. */
static kiln_status collect_faults(struct timeline *timeline)
{
    struct fault earliest = timeline->orphan_fault;
    timeline->orphan_fault.serial = 0;
    struct cuda_stream *stream = NULL;
    TAILQ_FOREACH(stream, &timeline->streams, link) {
        fault_merge_earliest(&earliest, &stream->fault);
        stream->fault.serial = 0;
    }
    return fault_report(&earliest);
}

static kiln_status sync_all(struct engine *engine, bool collect)
{
    struct timeline *timeline = timeline_enter(engine);
    const kiln_status status =
        timeline_await_all(timeline, timeline->serial, engine_deadline(&timeline->engine));
    return timeline_leave(timeline,
                          status == KILN_OK && collect ? collect_faults(timeline) : status);
}

static void close_gpu(struct engine *engine)
{
    struct timeline *timeline = timeline_enter(engine);
    const bool was_lost = timeline->loss.status != KILN_OK;
    timeline->closed = true;
    kiln_status status = timeline_await_all(timeline, timeline->serial, CLOCK_NEVER);
    if (status == KILN_OK)
        status = collect_faults(timeline);
    if (timeline_leave(timeline, status) != KILN_OK && !was_lost)
        log_write(timeline->log, KILN_LOG_WARN,
                  "the device closed with an error that no sync saw: %s", kiln_last_error());
}

/* ---- Streams ---- */

static kiln_status stream_create(struct engine *engine, struct stream **out)
{
    struct cuda_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return FAIL_NO_MEMORY();
    stream->base = (struct stream){.engine = engine,
                                   .number = trace_add_stream(timeline_of(engine)->log->trace)};
    TAILQ_INIT(&stream->spans);
    /* Such a stream keeps its order with CUDA's default one, where other libraries work. The driver
     * may wait for running kernels as it makes one, so the lock is not held. */
    const bool entered = gpu_enter(timeline_of(engine)->gpu);
    const cu_result result = driver.cuStreamCreate(&stream->handle, NV_STREAM_DEFAULT);
    gpu_leave(entered);
    struct timeline *timeline = timeline_enter(engine);
    const kiln_status status = timeline_check(timeline, result, "cannot make a stream");
    if (status == KILN_OK) {
        TAILQ_INSERT_TAIL(&timeline->streams, stream, link);
        *out = &stream->base;
    } else {
        free(stream);
    }
    return timeline_leave(timeline, status);
}

static void stream_destroy(struct stream *base)
{
    struct timeline *timeline = timeline_enter(base->engine);
    cuda_stream_abandon(stream_of(base));
    timeline_leave(timeline, KILN_OK);
}

static kiln_status sync_stream(struct timeline *timeline, struct cuda_stream *stream)
{
    TRY(outcome_report(&timeline->loss));
    TRY(cuda_stream_seal(stream, false));
    struct span *last = TAILQ_LAST(&stream->spans, span_list);
    if (last)
        TRY(timeline_await(timeline, last, engine_deadline(&timeline->engine)));
    const kiln_status status = fault_report(&stream->fault);
    stream->fault.serial = 0;
    return status;
}

static kiln_status stream_sync(struct stream *base)
{
    struct timeline *timeline = timeline_enter(base->engine);
    return timeline_leave(timeline, sync_stream(timeline, stream_of(base)));
}

/* ---- Events ---- */

static kiln_status event_create(struct engine *engine, struct event **out)
{
    struct cuda_event *event = calloc(1, sizeof *event);
    if (!event)
        return FAIL_NO_MEMORY();
    event->base.engine = engine;
    *out = &event->base;
    return KILN_OK;
}

static void event_destroy(struct event *event)
{
    struct timeline *timeline = timeline_enter(event->engine);
    span_release(timeline, event_of(event)->latest);
    timeline_leave(timeline, KILN_OK);
    free(event_of(event));
}

static kiln_status record(struct timeline *timeline, struct cuda_event *event,
                          struct cuda_stream *stream)
{
    struct span *span = NULL;
    TRY(cuda_stream_make_room(stream));
    TRY(cuda_stream_need_span(stream, &span));
    TRY(cuda_stream_seal(stream, true));
    span->owners++;
    span_release(timeline, event->latest);
    event->latest = span;
    return KILN_OK;
}

static kiln_status event_record(struct event *event, struct stream *base)
{
    struct timeline *timeline = timeline_enter(base->engine);
    return timeline_leave(timeline, record(timeline, event_of(event), stream_of(base)));
}

/* A wait starts a span, so that the error which it brings comes after those of earlier launches. */
static kiln_status await(struct timeline *timeline, struct cuda_stream *stream,
                         struct cuda_event *event)
{
    TRY(cuda_stream_make_room(stream));
    struct span *awaited = event->latest;
    if (!awaited || (!awaited->stream && awaited->fault.serial == 0))
        return KILN_OK;
    struct span *span = NULL;
    TRY(cuda_stream_seal(stream, false));
    TRY(cuda_stream_need_span(stream, &span));
    span->awaited = awaited;
    awaited->owners++;
    cuda_stream_count_op(stream, span);
    return timeline_check(timeline, driver.cuStreamWaitEvent(stream->handle, awaited->seal, 0),
                          "cannot wait for an event");
}

static kiln_status stream_wait(struct stream *base, struct event *event)
{
    struct timeline *timeline = timeline_enter(base->engine);
    return timeline_leave(timeline, await(timeline, stream_of(base), event_of(event)));
}

static void *stream_native(struct stream *base)
{
    return stream_of(base)->handle;
}

static kiln_status await_native(struct timeline *timeline, struct cuda_stream *stream,
                                cu_stream native)
{
    struct span *span = NULL;
    cu_event event = NULL;
    TRY(cuda_stream_make_room(stream));
    TRY(cuda_stream_need_span(stream, &span));
    cuda_stream_count_op(stream, span);
    cu_result result = driver.cuEventCreate(&event, NV_EVENT_DISABLE_TIMING);
    if (result == 0)
        result = driver.cuEventRecord(event, native);
    if (result == 0)
        result = driver.cuStreamWaitEvent(stream->handle, event, 0);
    if (event)
        driver.cuEventDestroy(event);
    return timeline_check(timeline, result, "cannot wait for another library's stream");
}

static kiln_status stream_wait_native(struct stream *base, void *native)
{
    struct timeline *timeline = timeline_enter(base->engine);
    return timeline_leave(timeline, await_native(timeline, stream_of(base), native));
}

/* Settles the span if it is done. */
static kiln_status look_at(struct timeline *timeline, struct span *span)
{
    const cu_result result = span && span->stream ? driver.cuEventQuery(span->seal) : 0;
    if (result != NV_ERROR_NOT_READY)
        TRY(timeline_check(timeline, result, "cannot query an event"));
    if (span && result == 0)
        span_settle(timeline, span);
    return outcome_report(&timeline->loss);
}

static kiln_status event_query(struct event *event, bool *done)
{
    struct timeline *timeline = timeline_enter(event->engine);
    struct span *span = event_of(event)->latest;
    const kiln_status status = look_at(timeline, span);
    *done = !span || !span->stream;
    return timeline_leave(timeline,
                          status == KILN_OK && span ? fault_report(&span->fault) : status);
}

static kiln_status event_sync(struct event *event)
{
    struct timeline *timeline = timeline_enter(event->engine);
    struct span *span = event_of(event)->latest;
    if (!span)
        return timeline_leave(timeline, outcome_report(&timeline->loss));
    span->owners++; /* another thread may record the event again meanwhile */
    kiln_status status = timeline_await(timeline, span, engine_deadline(&timeline->engine));
    if (status == KILN_OK)
        status = fault_report(&span->fault);
    span_release(timeline, span);
    return timeline_leave(timeline, status);
}

static kiln_status measure(struct timeline *timeline, struct span *const spans[2], double *seconds)
{
    for (int i = 0; i < 2; i++) {
        TRY(look_at(timeline, spans[i]));
        if (!spans[i] || spans[i]->stream)
            return FAIL(KILN_ERR_INVALID, "an event %s",
                        spans[i] ? "is not done: sync it first" : "was never recorded");
    }
    float milliseconds = 0;
    const cu_result result =
        driver.cuEventElapsedTime(&milliseconds, spans[0]->seal, spans[1]->seal);
    *seconds = milliseconds / 1e3;
    return timeline_check(timeline, result, "cannot time two events");
}

static kiln_status event_elapsed(struct event *start, struct event *end, double *seconds)
{
    struct timeline *timeline = timeline_enter(start->engine);
    struct span *const spans[] = {event_of(start)->latest, event_of(end)->latest};
    return timeline_leave(timeline, measure(timeline, spans, seconds));
}

const struct backend cuda_backend = {
    .about = {"cuda", "an NVIDIA GPU; cuda:N picks one of several"},
    .find_target = find_target,
    .open = open_gpu,
    .close = close_gpu,
    .destroy = destroy,
    .sync = sync_all,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .pin = cuda_pin,
    .unpin = cuda_unpin,
    .find_foreign = cuda_find_foreign,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_sync = stream_sync,
    .stream_wait = stream_wait,
    .stream_native = stream_native,
    .stream_wait_native = stream_wait_native,
    .copy = cuda_copy,
    .zero = cuda_zero,
    .write_constant = cuda_write_constant,
    .choose_grid = cuda_choose_grid,
    .launch = cuda_launch,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_query = event_query,
    .event_sync = event_sync,
    .event_elapsed = event_elapsed,
};
