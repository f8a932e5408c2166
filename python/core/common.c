#include "python/core/common.h"

#define CONVERTER(function, name)                                                                  \
    int function(PyObject *capsule, void *out)                                                     \
    {                                                                                              \
        *(void **)out = PyCapsule_GetPointer(capsule, name);                                       \
        return *(void **)out != NULL;                                                              \
    }

CONVERTER(to_device, DEVICE)
CONVERTER(to_stream, STREAM)
CONVERTER(to_event, EVENT)
CONVERTER(to_program, PROGRAM)
CONVERTER(to_kernel, KERNEL)

int to_grid(PyObject *bytes, void *out)
{
    if (PyBytes_Size(bytes) == sizeof(kiln_grid))
        return memcpy(out, PyBytes_AsString(bytes), sizeof(kiln_grid)) != NULL;
    PyErr_SetString(PyExc_TypeError, "that is no grid");
    return 0;
}

int to_address(PyObject *integer, void *out)
{
    *(void **)out = PyLong_AsVoidPtr(integer);
    return !PyErr_Occurred();
}

PyObject *fail(kiln_status status)
{
    int64_t values[4] = {0};
    /* The texts are copied before anything can run a destructor that calls Kiln. */
    PyObject *message = PyBytes_FromString(kiln_last_error());
    PyObject *findings = PyBytes_FromString(kiln_last_findings());
    const bool has_values = status == KILN_ERR_KERNEL && kiln_last_raise(values) == KILN_OK;
    PyObject *errors = message && findings ? PyImport_ImportModule("kiln.errors") : NULL;
    PyObject *error =
        errors ? PyObject_CallMethod(errors, "translate", "sOOi(LLLL)", kiln_status_name(status),
                                     message, findings, has_values, values[0], values[1], values[2],
                                     values[3])
               : NULL;
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(errors);
    Py_XDECREF(findings);
    Py_XDECREF(message);
    return NULL;
}

PyObject *conclude(kiln_status status)
{
    return status == KILN_OK ? Py_NewRef(Py_None) : fail(status);
}

bool to_value(PyObject *object, kiln_arg *out)
{
    int overflow = 0;
    if (PyLong_Check(object)) {
        *out = kiln_arg_int(PyLong_AsLongLongAndOverflow(object, &overflow));
        if (overflow == 0)
            return true;
        *out = kiln_arg_uint(PyLong_AsUnsignedLongLong(object));
        const bool fits = !PyErr_Occurred();
        PyErr_Clear();
        return fits;
    }
    if (PyFloat_Check(object))
        *out = kiln_arg_float(PyFloat_AsDouble(object));
    else if (PyBytes_Check(object))
        *out = kiln_arg_bytes(PyBytes_AsString(object), (size_t)PyBytes_Size(object));
    else
        return false;
    return true;
}
