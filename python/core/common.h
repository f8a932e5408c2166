/* What the parts of the extension share. It keeps to Python's stable ABI. */
#ifndef KILN_PYTHON_COMMON_H
#define KILN_PYTHON_COMMON_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <kiln.h>
#include <stdlib.h>
#include <string.h>

/* Handles are capsules with these names. */
#define DEVICE "kiln.device"
#define STREAM "kiln.stream"
#define EVENT "kiln.event"
#define PROGRAM "kiln.program"
#define KERNEL "kiln.kernel"

/* For "O&" in PyArg_ParseTuple(). */
int to_device(PyObject *capsule, void *out);
int to_stream(PyObject *capsule, void *out);
int to_event(PyObject *capsule, void *out);
int to_program(PyObject *capsule, void *out);
int to_kernel(PyObject *capsule, void *out);
int to_grid(PyObject *bytes, void *out);
int to_address(PyObject *integer, void *out);

/* Raises this thread's last failure, and returns null. */
PyObject *fail(kiln_status status);

/* None, or that. */
PyObject *conclude(kiln_status status);

/* A number or bytes, which are borrowed, as an argument or a parameter. False, with no exception,
 * if it is neither or needs more than 64 bits. */
bool to_value(PyObject *object, kiln_arg *out);

#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        statement;                                                                                 \
        PyEval_RestoreThread(thread);                                                              \
    } while (0)

#endif
