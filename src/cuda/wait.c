#include "src/cuda/wait.h"

#include "src/cuda/driver.h"
#include "src/cuda/span.h"
#include "src/cuda/timeline.h"

#define LONGEST_NAP (200 * MICROSECOND) /* between looks at the GPU, where a wait may time out */

struct span *cuda_stream_open_span(const struct cuda_stream *stream)
{
    struct span *last = TAILQ_LAST(&stream->spans, span_list);
    return last && !last->seal ? last : NULL;
}

kiln_status cuda_stream_seal(struct cuda_stream *stream, bool timed)
{
    struct span *span = cuda_stream_open_span(stream);
    if (!span)
        return KILN_OK;
    span->seal = span->events[timed];
    return timeline_check(timeline_of(stream->base.engine),
                          driver.cuEventRecord(span->seal, stream->handle),
                          "cannot record an event");
}

/* The driver has no wait with a time limit. Its sync also prints what kernels have. */
static cu_result wait_for_event(cu_event event, int64_t deadline)
{
    const int64_t started = deadline == CLOCK_NEVER ? 0 : clock_now();
    while (deadline != CLOCK_NEVER && driver.cuEventQuery(event) == NV_ERROR_NOT_READY) {
        const int64_t now = clock_now();
        if (now >= deadline)
            return NV_ERROR_NOT_READY;
        if (now - started > LONGEST_NAP)
            nanosleep(&(struct timespec){0, LONGEST_NAP}, NULL);
    }
    return driver.cuEventSynchronize(event);
}

static bool is_pending(const struct span *span)
{
    return span && span->stream && driver.cuEventQuery(span->seal) == NV_ERROR_NOT_READY;
}

/* Tells of the first span up to `last` that is not done. */
static kiln_status report_timeout(const struct span *last)
{
    const struct span *span = TAILQ_FIRST(&last->stream->spans);
    while (span != last && !is_pending(span))
        span = TAILQ_NEXT(span, link);
    struct text names = {0};
    span_list_kernels(span, &names);
    if (is_pending(span->awaited))
        error_describe("the timeout passed while a stream was waiting for an event");
    else if (names.length > 0)
        error_describe("the timeout passed while kernel %s had not finished", names.data);
    else
        error_describe("the timeout passed while a stream was writing memory");
    text_free(&names);
    return KILN_ERR_TIMEOUT;
}

kiln_status timeline_await(struct timeline *timeline, struct span *span, int64_t deadline)
{
    if (!span->stream)
        return outcome_report(&timeline->loss);
    const bool entered = timeline->entered;
    cu_event seal = span->seal;
    span->owners++;
    pthread_mutex_unlock(&timeline->lock);
    const cu_result result = wait_for_event(seal, deadline);
    pthread_mutex_lock(&timeline->lock);
    timeline->entered = entered;

    kiln_status status = outcome_report(&timeline->loss);
    if (span->stream && result == NV_ERROR_NOT_READY)
        status = report_timeout(span);
    else if (span->stream)
        status = timeline_check(timeline, result, "cannot wait for the GPU");
    if (status == KILN_OK)
        span_settle(timeline, span);
    span_release(timeline, span);
    buffers_reclaim(timeline);
    return status;
}

kiln_status timeline_seal(struct timeline *timeline)
{
    struct cuda_stream *stream = NULL;
    TAILQ_FOREACH(stream, &timeline->streams, link) {
        TRY(cuda_stream_seal(stream, false));
    }
    return outcome_report(&timeline->loss);
}

kiln_status timeline_await_all(struct timeline *timeline, uint64_t serial, int64_t deadline)
{
    TRY(timeline_seal(timeline));
    for (struct cuda_stream *stream = TAILQ_FIRST(&timeline->streams); stream;) {
        struct span *span = TAILQ_LAST(&stream->spans, span_list);
        while (span && span->first_serial > serial)
            span = TAILQ_PREV(span, span_list, link);
        if (span)
            TRY(timeline_await(timeline, span, deadline));
        /* After a wait, the list may have changed. */
        stream = span ? TAILQ_FIRST(&timeline->streams) : TAILQ_NEXT(stream, link);
    }
    return KILN_OK;
}

kiln_status timeline_poll(struct timeline *timeline)
{
    for (struct cuda_stream *stream = TAILQ_FIRST(&timeline->streams); stream;) {
        struct span *span = TAILQ_FIRST(&stream->spans);
        const cu_result result =
            span && span->seal ? driver.cuEventQuery(span->seal) : NV_ERROR_NOT_READY;
        if (result == NV_ERROR_NOT_READY) {
            stream = TAILQ_NEXT(stream, link);
            continue;
        }
        TRY(timeline_check(timeline, result, "cannot query the GPU"));
        struct cuda_stream *same =
            stream->handle ? stream : NULL; /* an abandoned one may be freed */
        span_settle(timeline, span);
        stream = same ? same : TAILQ_FIRST(&timeline->streams);
    }
    buffers_reclaim(timeline);
    return KILN_OK;
}
