/* Streams and events. */
#include "src/device/device.h"

kiln_status kiln_stream_create(kiln_device *device, kiln_stream **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_DEVICE(device);
    kiln_stream *stream = device_new_handle(device, sizeof *stream);
    if (!stream)
        return FAIL_NO_MEMORY();
    *stream = (kiln_stream){.device = device, .scratch.lock = PTHREAD_MUTEX_INITIALIZER};
    const kiln_status status = device->backend->stream_create(device->engine, &stream->inner);
    if (status == KILN_OK)
        *out = stream;
    else
        device_free_handle(device, stream);
    return status;
}

kiln_status kiln_stream_wait(kiln_stream *stream, kiln_event *const *events, size_t count)
{
    REQUIRE_HANDLE(stream);
    if (count > 0)
        REQUIRE(events);
    for (size_t i = 0; i < count; i++)
        if (!events[i] || events[i]->device != stream->device)
            return FAIL(KILN_ERR_INVALID, "kiln_stream_wait: `events[%zu]` %s", i,
                        events[i] ? "belongs to another device" : "is null");
    for (size_t i = 0; i < count; i++)
        TRY(stream->device->backend->stream_wait(stream->inner, events[i]->inner));
    return KILN_OK;
}

kiln_status kiln_stream_sync(kiln_stream *stream)
{
    REQUIRE_HANDLE(stream);
    RETURN_POLLED(stream->device->backend->stream_sync(stream->inner));
}

kiln_status kiln_stream_stop(kiln_stream *stream)
{
    REQUIRE_HANDLE(stream);
    if (!stream->device->backend->stream_stop)
        return FAIL(KILN_ERR_UNAVAILABLE, "a kernel cannot be stopped on a GPU or under check=on");
    return stream->device->backend->stream_stop(stream->inner);
}

static kiln_status require_native(const kiln_stream *stream)
{
    REQUIRE_HANDLE(stream);
    if (!stream->device->backend->stream_native)
        return FAIL(KILN_ERR_UNAVAILABLE, "only a GPU has native streams");
    return KILN_OK;
}

kiln_status kiln_stream_native(kiln_stream *stream, void **out)
{
    REQUIRE(out);
    *out = NULL;
    TRY(require_native(stream));
    *out = stream->device->backend->stream_native(stream->inner);
    return KILN_OK;
}

kiln_status kiln_stream_wait_native(kiln_stream *stream, void *native)
{
    TRY(require_native(stream));
    return stream->device->backend->stream_wait_native(stream->inner, native);
}

void kiln_set_poll(kiln_poll_callback gives_up, void *user)
{
    poll_set(gives_up, user);
}

void kiln_stream_destroy(kiln_stream *stream)
{
    if (!stream || device_is_inherited(stream->device))
        return;
    scratch_drop(stream->device, &stream->scratch);
    stream->device->backend->stream_destroy(stream->inner);
    device_free_handle(stream->device, stream);
}

kiln_status kiln_event_create(kiln_device *device, kiln_event **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_DEVICE(device);
    kiln_event *event = device_new_handle(device, sizeof *event);
    if (!event)
        return FAIL_NO_MEMORY();
    event->device = device;
    const kiln_status status = device->backend->event_create(device->engine, &event->inner);
    if (status == KILN_OK)
        *out = event;
    else
        device_free_handle(device, event);
    return status;
}

kiln_status kiln_event_record(kiln_event *event, kiln_stream *stream)
{
    REQUIRE_HANDLE(event);
    REQUIRE_HANDLE(stream);
    if (event->device != stream->device)
        return FAIL(KILN_ERR_INVALID, "kiln_event_record: the event belongs to another device");
    return event->device->backend->event_record(event->inner, stream->inner);
}

kiln_status kiln_event_query(kiln_event *event, bool *done)
{
    REQUIRE_HANDLE(event);
    REQUIRE(done);
    return event->device->backend->event_query(event->inner, done);
}

kiln_status kiln_event_sync(kiln_event *event)
{
    REQUIRE_HANDLE(event);
    RETURN_POLLED(event->device->backend->event_sync(event->inner));
}

kiln_status kiln_event_elapsed(kiln_event *start, kiln_event *end, double *seconds)
{
    REQUIRE_HANDLE(start);
    REQUIRE_HANDLE(end);
    REQUIRE(seconds);
    if (start->device != end->device)
        return FAIL(KILN_ERR_INVALID, "kiln_event_elapsed: `end` belongs to another device");
    return start->device->backend->event_elapsed(start->inner, end->inner, seconds);
}

void kiln_event_destroy(kiln_event *event)
{
    if (!event || device_is_inherited(event->device))
        return;
    event->device->backend->event_destroy(event->inner);
    device_free_handle(event->device, event);
}
