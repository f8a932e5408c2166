/* Streams and events. */
#include "python/core/module.h"
#include "python/core/waiting.h"

static void destroy_stream(PyObject *capsule)
{
    kiln_stream_destroy(PyCapsule_GetPointer(capsule, STREAM));
}

FUNCTION(stream_create)
{
    kiln_device *device = NULL;
    kiln_stream *stream = NULL;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&", to_device, &device))
        return NULL;
    WITHOUT_GIL(status = kiln_stream_create(device, &stream));
    return status == KILN_OK ? PyCapsule_New(stream, STREAM, destroy_stream) : fail(status);
}

FUNCTION(stream_sync)
{
    PyObject *owner = NULL;
    kiln_stream *stream = PyArg_ParseTuple(args, "O", &owner) ? stream_of(owner) : NULL;
    struct waiting waiting;
    if (!stream)
        return NULL;
    waiting_begin(&waiting);
    return waiting_end(&waiting, kiln_stream_sync(stream), owner, Py_None);
}

FUNCTION(stream_stop)
{
    kiln_stream *stream = NULL;
    int clears = 0;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&p", to_stream, &stream, &clears))
        return NULL;
    WITHOUT_GIL({
        status = kiln_stream_stop(stream);
        if (status == KILN_OK && clears)
            kiln_stream_sync(stream);
    });
    return PyBool_FromLong(status == KILN_OK);
}

FUNCTION(stream_wait)
{
    kiln_stream *stream = NULL;
    kiln_event *event = NULL;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&O&", to_stream, &stream, to_event, &event))
        return NULL;
    WITHOUT_GIL(status = kiln_stream_wait(stream, &event, 1));
    return conclude(status);
}

FUNCTION(stream_native)
{
    kiln_stream *stream = NULL;
    void *native = NULL;
    if (!PyArg_ParseTuple(args, "O&", to_stream, &stream))
        return NULL;
    const kiln_status status = kiln_stream_native(stream, &native);
    return status == KILN_OK ? PyLong_FromVoidPtr(native) : fail(status);
}

FUNCTION(stream_wait_native)
{
    kiln_stream *stream = NULL;
    void *native = NULL;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&O&", to_stream, &stream, to_address, &native))
        return NULL;
    WITHOUT_GIL(status = kiln_stream_wait_native(stream, native));
    return conclude(status);
}

static void destroy_event(PyObject *capsule)
{
    kiln_event_destroy(PyCapsule_GetPointer(capsule, EVENT));
}

FUNCTION(event_record)
{
    kiln_device *device = NULL;
    kiln_stream *stream = NULL;
    kiln_event *event = NULL;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&O&", to_device, &device, to_stream, &stream))
        return NULL;
    status = kiln_event_create(device, &event);
    if (status == KILN_OK)
        WITHOUT_GIL(status = kiln_event_record(event, stream));
    if (status == KILN_OK)
        return PyCapsule_New(event, EVENT, destroy_event);
    fail(status);
    kiln_event_destroy(event);
    return NULL;
}

FUNCTION(event_query)
{
    kiln_event *event = NULL;
    bool is_done = false;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&", to_event, &event))
        return NULL;
    WITHOUT_GIL(status = kiln_event_query(event, &is_done));
    return Py_BuildValue("NN", PyBool_FromLong(is_done || status == KILN_ERR_DEVICE),
                         PyBool_FromLong(status != KILN_OK));
}

FUNCTION(event_sync)
{
    kiln_event *event = NULL;
    PyObject *stream = NULL;
    struct waiting waiting;
    if (!PyArg_ParseTuple(args, "O&O", to_event, &event, &stream))
        return NULL;
    waiting_begin(&waiting);
    return waiting_end(&waiting, kiln_event_sync(event), stream, Py_None);
}

FUNCTION(event_elapsed)
{
    kiln_event *start = NULL, *end = NULL;
    double seconds = 0;
    if (!PyArg_ParseTuple(args, "O&O&", to_event, &start, to_event, &end))
        return NULL;
    const kiln_status status = kiln_event_elapsed(start, end, &seconds);
    return status == KILN_OK ? PyFloat_FromDouble(seconds) : fail(status);
}

PyMethodDef stream_functions[] = {ENTRY(stream_create),
                                  ENTRY(stream_sync),
                                  ENTRY(stream_stop),
                                  ENTRY(stream_wait),
                                  ENTRY(stream_native),
                                  ENTRY(stream_wait_native),
                                  ENTRY(event_record),
                                  ENTRY(event_query),
                                  ENTRY(event_sync),
                                  ENTRY(event_elapsed),
                                  {0}};
