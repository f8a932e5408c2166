#include "src/cuda/span.h"

#include "src/cuda/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void span_release(struct timeline *timeline, struct span *span)
{
    if (span && --span->owners == 0)
        TAILQ_INSERT_HEAD(&timeline->spares, span, link);
}

void cuda_stream_free_if_over(struct timeline *timeline, struct cuda_stream *stream)
{
    if (stream->handle || !TAILQ_EMPTY(&stream->spans))
        return;
    fault_merge_earliest(&timeline->orphan_fault, &stream->fault);
    TAILQ_REMOVE(&timeline->streams, stream, link);
    free(stream);
}

static void read_report(const struct span *span, struct fault *into)
{
    const struct kiln_gpu_report_ *report = &span->page->report;
    if (into->serial != 0 || report->serial == 0 || (size_t)report->kernel >= span->binding_count)
        return;
    *into = (struct fault){.serial = report->serial, .block = report->block};
    memcpy(into->values, report->values, sizeof into->values);
    memcpy(into->failure, report->failure, sizeof into->failure - 1);
    snprintf(into->kernel, sizeof into->kernel, "%s",
             span->bindings[report->kernel]->routine->kernel->name);
}

/* What it awaited was sealed before it was opened, so the recursion meets each stream once. */
static void settle_first(struct timeline *timeline, struct cuda_stream *stream)
{
    struct span *span = TAILQ_FIRST(&stream->spans);
    if (span->awaited) {
        span_settle(timeline, span->awaited);
        fault_merge(&stream->fault, &span->awaited->fault);
        span_release(timeline, span->awaited);
    }
    read_report(span, &stream->fault);
    span->fault = stream->fault;
    for (size_t i = 0; i < span->binding_count; i++) {
        struct binding *binding = span->bindings[i];
        if (refcount_release(&binding->routine->owners)) {
            binding->next_unused = timeline->unused;
            timeline->unused = binding;
        }
    }
    TAILQ_REMOVE(&stream->spans, span, link);
    stream->ops -= span->ops;
    span->stream = NULL;
    span_release(timeline, span);
}

void span_settle(struct timeline *timeline, struct span *span)
{
    struct cuda_stream *stream = span->stream;
    if (!stream)
        return;
    while (span->stream)
        settle_first(timeline, stream);
    cuda_stream_free_if_over(timeline, stream);
}

void buffers_reclaim(struct timeline *timeline)
{
    if (STAILQ_EMPTY(&timeline->retired))
        return;
    uint64_t oldest = timeline->serial + 1;
    const struct cuda_stream *stream = NULL;
    TAILQ_FOREACH(stream, &timeline->streams, link) {
        if (!TAILQ_EMPTY(&stream->spans))
            oldest = MIN(oldest, TAILQ_FIRST(&stream->spans)->first_serial);
    }
    for (struct gpu_buffer *buffer = STAILQ_FIRST(&timeline->retired);
         buffer && buffer->serial < oldest; buffer = STAILQ_FIRST(&timeline->retired)) {
        STAILQ_REMOVE_HEAD(&timeline->retired, link);
        timeline->bytes_held -= buffer->allocation.bytes;
        gpu_free(timeline->gpu, buffer->allocation.start);
        free(buffer);
    }
}
