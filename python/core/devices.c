/* Devices and their memory. */
#include "python/core/module.h"
#include "python/core/waiting.h"

#define MAX_RANK 64 /* NumPy's */

/* Devices stay open until Python has ended, since other libraries may hold their memory. */
static struct opened {
    kiln_device *device;
    struct opened *next;
} * opened;

static void close_idle_devices(void)
{
    for (; opened; opened = opened->next) {
        kiln_device_set(opened->device, "timeout=0.05");
        kiln_device_set(opened->device, "log=off");
        if (kiln_device_sync(opened->device) != KILN_ERR_TIMEOUT)
            kiln_device_close(opened->device);
    }
}

int to_options(PyObject *tuple, void *out)
{
    char **options = out;
    const Py_ssize_t count = PyTuple_Size(tuple);
    if (count > MAX_ITEMS)
        PyErr_Format(PyExc_ValueError, "at most %d options, not %zd", MAX_ITEMS, count);
    if (count < 0 || count > MAX_ITEMS)
        return 0;
    for (Py_ssize_t i = 0; i < count; i++)
        if (PyBytes_AsStringAndSize(PyTuple_GetItem(tuple, i), &options[i], NULL) != 0)
            return 0;
    options[count] = NULL;
    return 1;
}

FUNCTION(device_open)
{
    const char *name = NULL, *options[MAX_ITEMS + 1];
    kiln_device *device = NULL;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "sO&", &name, to_options, options))
        return NULL;
    WITHOUT_GIL(status = kiln_device_open(name, options, &device));
    if (status != KILN_OK)
        return fail(status);
    struct opened *entry = malloc(sizeof *entry);
    if (!entry) {
        kiln_device_close(device);
        return PyErr_NoMemory();
    }
    if (!opened)
        Py_AtExit(close_idle_devices);
    *entry = (struct opened){device, opened};
    opened = entry;
    return PyCapsule_New(device, DEVICE, NULL);
}

FUNCTION(device_set)
{
    kiln_device *device = NULL;
    const char *option = NULL;
    if (!PyArg_ParseTuple(args, "O&y", to_device, &device, &option))
        return NULL;
    return conclude(kiln_device_set(device, option));
}

FUNCTION(device_stat)
{
    kiln_device *device = NULL;
    const char *name = NULL;
    int64_t value = 0;
    if (!PyArg_ParseTuple(args, "O&s", to_device, &device, &name))
        return NULL;
    const kiln_status status = kiln_device_stat(device, name, &value);
    return status == KILN_OK ? PyLong_FromLongLong(value) : fail(status);
}

static void free_memory(PyObject *capsule)
{
    kiln_free(PyCapsule_GetContext(capsule), PyCapsule_GetPointer(capsule, "kiln.memory"));
}

FUNCTION(allocate)
{
    kiln_device *device = NULL;
    Py_ssize_t bytes = 0;
    void *start = NULL;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&n", to_device, &device, &bytes))
        return NULL;
    WITHOUT_GIL(status = kiln_malloc(device, (size_t)bytes, &start));
    if (status != KILN_OK)
        return fail(status);
    PyObject *owner = PyCapsule_New(start, "kiln.memory", free_memory);
    if (!owner) {
        kiln_free(device, start);
        return NULL;
    }
    PyCapsule_SetContext(owner, device);
    return Py_BuildValue("NN", owner, PyLong_FromVoidPtr(start));
}

FUNCTION(zero)
{
    kiln_stream *stream = NULL;
    void *start = NULL;
    Py_ssize_t bytes = 0;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&O&n", to_stream, &stream, to_address, &start, &bytes))
        return NULL;
    WITHOUT_GIL(status = kiln_zero(stream, start, (size_t)bytes));
    return conclude(status);
}

/* A GPU's copy of pageable memory would block behind earlier work, deaf to signals. */
FUNCTION(transfer)
{
    PyObject *owner = NULL, *keep = NULL;
    void *host = NULL, *device = NULL;
    Py_ssize_t bytes = 0;
    int is_upload = 0;
    if (!PyArg_ParseTuple(args, "OO&O&npO", &owner, to_address, &host, to_address, &device, &bytes,
                          &is_upload, &keep))
        return NULL;
    kiln_stream *stream = stream_of(owner);
    if (!stream)
        return NULL;
    struct waiting waiting;
    waiting_begin(&waiting);
    kiln_status status = kiln_stream_sync(stream);
    if (status == KILN_OK)
        status = is_upload ? kiln_copy_to_device(stream, device, host, (size_t)bytes)
                           : kiln_copy_to_host(stream, host, device, (size_t)bytes);
    if (status == KILN_OK)
        status = kiln_stream_sync(stream);
    return waiting_end(&waiting, status, owner, keep);
}

FUNCTION(copy_strided)
{
    kiln_stream *stream = NULL;
    void *dst = NULL, *src = NULL;
    Py_ssize_t element = 0;
    PyObject *list = NULL;
    kiln_axis axes[MAX_RANK];
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&O&O&nO!", to_stream, &stream, to_address, &dst, to_address, &src,
                          &element, &PyList_Type, &list))
        return NULL;
    const Py_ssize_t rank = Py_MIN(PyList_Size(list), MAX_RANK);
    for (Py_ssize_t i = 0; i < rank; i++)
        if (!PyArg_ParseTuple(PyList_GetItem(list, i), "lll", &axes[i].size, &axes[i].dst_stride,
                              &axes[i].src_stride))
            return NULL;
    WITHOUT_GIL(status = kiln_copy_strided(stream, dst, src, (size_t)element, axes, (size_t)rank));
    return conclude(status);
}

FUNCTION(keep_forever)
{
    Py_INCREF(args);
    return Py_NewRef(Py_None);
}

PyMethodDef device_functions[] = {ENTRY(device_open),  ENTRY(device_set),   ENTRY(device_stat),
                                  ENTRY(allocate),     ENTRY(zero),         ENTRY(transfer),
                                  ENTRY(copy_strided), ENTRY(keep_forever), {0}};
