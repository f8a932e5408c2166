#include "src/cuda/memory.h"

#include "src/cuda/driver.h"
#include "src/cuda/span.h"
#include "src/cuda/stream.h"
#include "src/cuda/timeline.h"
#include "src/cuda/wait.h"

#include <stdlib.h>
#include <string.h>

void cuda_release(struct engine *engine, struct allocation *allocation)
{
    struct timeline *timeline = timeline_enter(engine);
    struct gpu_buffer *buffer = CONTAINER_OF(allocation, struct gpu_buffer, allocation);
    buffer->serial = timeline->serial;
    timeline->bytes_live -= allocation->bytes;
    STAILQ_INSERT_TAIL(&timeline->retired, buffer, link);
    timeline_seal(timeline); /* these fail only on a lost device, as the next call will say */
    timeline_poll(timeline);
    timeline_leave(timeline, KILN_OK);
}

static kiln_status obtain(struct timeline *timeline, size_t bytes, void **start)
{
    const size_t given = (size_t)timeline->engine.memory_limit;
    const size_t limit = given > 0 ? given : SIZE_MAX;
    const int64_t deadline = engine_deadline(&timeline->engine);
    TRY(outcome_report(&timeline->loss));
    if (!STAILQ_EMPTY(&timeline->retired))
        TRY(timeline_poll(timeline));
    while (bytes <= limit && timeline->bytes_live <= limit - bytes) {
        const cu_result result = timeline->bytes_held <= limit - bytes
                                     ? gpu_allocate(timeline->gpu, bytes, start)
                                     : NV_ERROR_OUT_OF_MEMORY;
        if (result != NV_ERROR_OUT_OF_MEMORY)
            return timeline_check(timeline, result, "cannot allocate");
        if (STAILQ_EMPTY(&timeline->retired))
            return FAIL(
                KILN_ERR_NO_MEMORY,
                "cannot allocate %zu bytes: out of memory, with %zu in use of the GPU's %zu", bytes,
                timeline->bytes_live, timeline->gpu->bytes);
        TRY(timeline_await_all(timeline, STAILQ_FIRST(&timeline->retired)->serial, deadline));
        buffers_reclaim(timeline);
    }
    return FAIL(KILN_ERR_NO_MEMORY, "cannot allocate %zu bytes: %zu are in use, and %s is %zu",
                bytes, timeline->bytes_live, given > 0 ? "memory_limit" : "all memory",
                given > 0 ? given : timeline->gpu->bytes);
}

kiln_status cuda_allocate(struct engine *engine, size_t bytes, struct allocation **out)
{
    struct gpu_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return FAIL_NO_MEMORY();
    struct timeline *timeline = timeline_enter(engine);
    const kiln_status status = obtain(timeline, bytes, &buffer->allocation.start);
    if (status == KILN_OK) {
        buffer->allocation.bytes = bytes;
        timeline->bytes_live += bytes;
        timeline->bytes_held += bytes;
        *out = &buffer->allocation;
    } else {
        free(buffer);
    }
    return timeline_leave(timeline, status);
}

/* Whether the application has freed the address, and the driver has yet to hear of it. */
static bool is_retired(struct engine *engine, uintptr_t address)
{
    struct timeline *timeline = timeline_enter(engine);
    const struct gpu_buffer *buffer = NULL;
    STAILQ_FOREACH(buffer, &timeline->retired, link)
    {
        if (address - (uintptr_t)buffer->allocation.start < buffer->allocation.bytes)
            break;
    }
    timeline_leave(timeline, KILN_OK);
    return buffer != NULL;
}

bool cuda_find_foreign(struct engine *engine, uintptr_t address, struct foreign_memory *out)
{
    const struct gpu *gpu = timeline_of(engine)->gpu;
    unsigned type = 0;
    unsigned managed = 0;
    int ordinal = -1;
    cu_address start = 0;
    size_t bytes = 0;
    cu_pool pool = NULL;
    unsigned wanted[] = {NV_POINTER_ATTRIBUTE_MEMORY_TYPE,    NV_POINTER_ATTRIBUTE_IS_MANAGED,
                         NV_POINTER_ATTRIBUTE_DEVICE_ORDINAL, NV_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                         NV_POINTER_ATTRIBUTE_RANGE_SIZE,     NV_POINTER_ATTRIBUTE_MEMPOOL_HANDLE};
    void *values[] = {&type, &managed, &ordinal, &start, &bytes, &pool};
    const bool entered = gpu_enter(gpu);
    const cu_result result =
        driver.cuPointerGetAttributes(COUNT_OF(wanted), wanted, values, address);
    gpu_leave(entered);
    const bool on_device = managed || type == NV_MEMORYTYPE_DEVICE;
    *out = (struct foreign_memory){(uintptr_t)start, bytes, managed || !on_device, on_device};
    /* What is in Kiln's pool, and not known to this device, is freed or another device's. */
    return result == 0 && (!on_device || address - start < bytes) &&
           (gpu->pool ? pool != gpu->pool : !is_retired(engine, address)) &&
           (managed || type == NV_MEMORYTYPE_HOST || (on_device && ordinal == gpu->ordinal));
}

/* The driver may block in a copy of pageable memory, so it is called without the lock. A null `src`
 * stands for zeros. */
kiln_status cuda_copy(struct stream *base, void *dst, const void *src, size_t bytes)
{
    struct cuda_stream *stream = stream_of(base);
    struct span *span = NULL;
    struct timeline *timeline = timeline_enter(base->engine);
    kiln_status status = cuda_stream_make_room(stream);
    if (status == KILN_OK)
        status = cuda_stream_need_span(stream, &span);
    if (status != KILN_OK)
        return timeline_leave(timeline, status);
    const bool entered = timeline->entered;
    pthread_mutex_unlock(&timeline->lock);
    const cu_result result =
        src ? driver.cuMemcpyAsync((uintptr_t)dst, (uintptr_t)src, bytes, stream->handle)
            : driver.cuMemsetD8Async((uintptr_t)dst, 0, bytes, stream->handle);
    pthread_mutex_lock(&timeline->lock);
    timeline->entered = entered;
    status = timeline_check(timeline, result, "cannot copy");
    if (status == KILN_OK) /* another thread may have sealed the first span meanwhile */
        status = cuda_stream_need_span(stream, &span);
    if (status == KILN_OK)
        cuda_stream_count_op(stream, span);
    return timeline_leave(timeline, status);
}

kiln_status cuda_zero(struct stream *base, void *dst, size_t bytes)
{
    return cuda_copy(base, dst, NULL, bytes);
}

/* By way of the spans' pinned pages, which take the bytes now and let the copy run later. */
static kiln_status stage(struct timeline *timeline, struct cuda_stream *stream, char *dst,
                         const char *src, size_t bytes)
{
    while (bytes > 0) {
        struct span *span = cuda_stream_open_span(stream);
        if (span && span->staged + MIN(bytes, SPAN_STAGING_BYTES) > SPAN_STAGING_BYTES)
            TRY(cuda_stream_seal(stream, false));
        TRY(cuda_stream_make_room(stream));
        TRY(cuda_stream_need_span(stream, &span));
        const size_t part = MIN(bytes, SPAN_STAGING_BYTES - span->staged);
        const char *staged = memcpy(span->page->staging + span->staged, src, part);
        span->staged += part;
        cuda_stream_count_op(stream, span);
        TRY(timeline_check(
            timeline, driver.cuMemcpyAsync((uintptr_t)dst, (uintptr_t)staged, part, stream->handle),
            "cannot write constant memory"));
        dst += part;
        src += part;
        bytes -= part;
    }
    return KILN_OK;
}

kiln_status cuda_write_constant(struct stream *base, size_t offset, const void *src, size_t bytes)
{
    struct timeline *timeline = timeline_enter(base->engine);
    char *dst = (char *)timeline->constant + offset;
    return timeline_leave(timeline, stage(timeline, stream_of(base), dst, src, bytes));
}
