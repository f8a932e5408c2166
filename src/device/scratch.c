#include "src/device/scratch.h"

#include "src/device/device.h"

#define KEPT_BYTES (64 * MIB)
#define LEAST_BYTES ((size_t)32 * 1024) /* enough for any reduction */

static void drop_locked(kiln_device *device, struct scratch *scratch)
{
    if (!scratch->start)
        return;
    memory_free(device, scratch->start);
    LIST_REMOVE(scratch, link);
    scratch->start = NULL;
    scratch->bytes = 0;
}

void scratch_drop(kiln_device *device, struct scratch *scratch)
{
    pthread_mutex_lock(&device->scratches.lock);
    drop_locked(device, scratch);
    pthread_mutex_unlock(&device->scratches.lock);
}

static kiln_status grow(kiln_device *device, struct scratch *scratch, size_t bytes)
{
    void *start = NULL;
    scratch_drop(device, scratch);
    const kiln_status status = kiln_malloc(device, bytes, &start);
    if (status != KILN_OK)
        return FAIL(status, "for its scratch: %s", kiln_last_error());
    pthread_mutex_lock(&device->scratches.lock);
    scratch->start = start;
    scratch->bytes = bytes;
    LIST_INSERT_HEAD(&device->scratches.list, scratch, link);
    pthread_mutex_unlock(&device->scratches.lock);
    return KILN_OK;
}

kiln_status scratch_take(kiln_stream *stream, size_t bytes, void **out)
{
    struct scratch *scratch = &stream->scratch;
    pthread_mutex_lock(&scratch->lock);
    const kiln_status status =
        bytes > scratch->bytes ? grow(stream->device, scratch, MAX(bytes, LEAST_BYTES)) : KILN_OK;
    *out = scratch->start;
    if (status != KILN_OK)
        pthread_mutex_unlock(&scratch->lock);
    return status;
}

void scratch_give_back(kiln_stream *stream)
{
    if (stream->scratch.bytes > KEPT_BYTES)
        scratch_drop(stream->device, &stream->scratch);
    pthread_mutex_unlock(&stream->scratch.lock);
}

void scratch_drop_all(kiln_device *device)
{
    pthread_mutex_lock(&device->scratches.lock);
    while (!LIST_EMPTY(&device->scratches.list))
        drop_locked(device, LIST_FIRST(&device->scratches.list));
    pthread_mutex_unlock(&device->scratches.lock);
}
