#include "src/cuda/stream.h"

#include "src/cuda/driver.h"
#include "src/cuda/span.h"
#include "src/cuda/timeline.h"
#include "src/cuda/wait.h"

#include <stdlib.h>

#define BATCH_SPANS 64
#define SPAN_OPS 128

/* The driver blocks a thread once a stream holds about 1,024 commands, with the lock held and no
 * timeout. So a producer waits here first. */
#define STREAM_OPS 896

struct span_batch {
    struct span_batch *next;
    void *pages, *gates;
    struct span spans[BATCH_SPANS];
};

static void free_batch(const struct gpu *gpu, struct span_batch *batch)
{
    for (int i = 0; i < 2 * BATCH_SPANS; i++)
        if (batch->spans[i / 2].events[i % 2])
            driver.cuEventDestroy(batch->spans[i / 2].events[i % 2]);
    if (batch->pages)
        driver.cuMemFreeHost(batch->pages);
    gpu_free(gpu, batch->gates);
    free(batch);
}

void spans_free(struct timeline *timeline)
{
    while (timeline->batches) {
        struct span_batch *batch = timeline->batches;
        timeline->batches = batch->next;
        free_batch(timeline->gpu, batch);
    }
}

static kiln_status add_batch(struct timeline *timeline)
{
    struct span_batch *batch = calloc(1, sizeof *batch);
    if (!batch)
        return FAIL_NO_MEMORY();
    cu_result result = gpu_allocate(timeline->gpu, sizeof(uint64_t[BATCH_SPANS]), &batch->gates);
    if (result == 0)
        result = driver.cuMemHostAlloc(&batch->pages, sizeof(struct span_page[BATCH_SPANS]),
                                       NV_MEMHOSTALLOC_DEVICEMAP);
    if (result != 0) {
        free_batch(timeline->gpu, batch);
        return timeline_check(timeline, result, "cannot queue work");
    }
    for (int i = 0; i < BATCH_SPANS; i++) {
        batch->spans[i].page = (struct span_page *)batch->pages + i;
        batch->spans[i].gate = (uint64_t *)batch->gates + i;
        TAILQ_INSERT_TAIL(&timeline->spares, &batch->spans[i], link);
    }
    batch->next = timeline->batches;
    timeline->batches = batch;
    return KILN_OK;
}

kiln_status cuda_stream_need_span(struct cuda_stream *stream, struct span **out)
{
    *out = cuda_stream_open_span(stream);
    if (*out)
        return KILN_OK;
    struct timeline *timeline = timeline_of(stream->base.engine);
    if (TAILQ_EMPTY(&timeline->spares))
        TRY(timeline_poll(timeline));
    if (TAILQ_EMPTY(&timeline->spares))
        TRY(add_batch(timeline));
    struct span *span = TAILQ_FIRST(&timeline->spares);
    /* Made now, so that sealing needs no resource. */
    for (int timed = 0; timed < 2; timed++)
        if (!span->events[timed])
            TRY(timeline_check(
                timeline,
                driver.cuEventCreate(&span->events[timed],
                                     timed ? NV_EVENT_DEFAULT : NV_EVENT_DISABLE_TIMING),
                "cannot make an event"));
    TAILQ_REMOVE(&timeline->spares, span, link);
    *span = (struct span){.stream = stream,
                          .owners = 1,
                          .ops = 1, /* the seal */
                          .first_serial = ++timeline->serial,
                          .events = {span->events[0], span->events[1]},
                          .page = span->page,
                          .gate = span->gate,
                          .gate_is_set = span->gate_is_set};
    span->page->report.serial = 0;
    stream->ops++;
    TAILQ_INSERT_TAIL(&stream->spans, span, link);
    *out = span;
    return KILN_OK;
}

uint64_t cuda_stream_count_op(struct cuda_stream *stream, struct span *span)
{
    span->ops++;
    stream->ops++;
    return ++timeline_of(stream->base.engine)->serial;
}

kiln_status cuda_stream_make_room(struct cuda_stream *stream)
{
    struct timeline *timeline = timeline_of(stream->base.engine);
    const struct span *open = cuda_stream_open_span(stream);
    if (open && open->ops >= SPAN_OPS)
        TRY(cuda_stream_seal(stream, false));
    while (stream->ops >= STREAM_OPS && !stream->base.is_amid_call) {
        const kiln_status status = timeline_await(timeline, TAILQ_FIRST(&stream->spans),
                                                  engine_deadline(&timeline->engine));
        if (status == KILN_ERR_TIMEOUT)
            return FAIL(status, "nothing was queued, as the stream stayed full: %s",
                        kiln_last_error());
        TRY(status);
    }
    if (timeline->closed)
        return FAIL(KILN_ERR_INVALID, "the device is closed");
    return outcome_report(&timeline->loss);
}

void cuda_stream_abandon(struct cuda_stream *stream)
{
    cuda_stream_seal(stream, false);
    driver.cuStreamDestroy(stream->handle); /* it returns at once, and the work completes */
    stream->handle = NULL;
    cuda_stream_free_if_over(timeline_of(stream->base.engine), stream);
}
