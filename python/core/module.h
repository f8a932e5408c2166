/* The parts of kiln._core. python/kiln/_core.pyi describes their functions. */
#ifndef KILN_PYTHON_MODULE_H
#define KILN_PYTHON_MODULE_H

#include "python/core/common.h"

extern PyMethodDef algorithm_functions[], device_functions[], stream_functions[],
    program_functions[], dlpack_functions[];

/* The most options or parameters in one call. */
#define MAX_ITEMS 1024

/* Defines a function of the module, whose arguments are `args`. */
#define FUNCTION(name) static PyObject *name(PyObject *Py_UNUSED(module), PyObject *args)
#define ENTRY(name)                                                                                \
    {                                                                                              \
#name, name, METH_VARARGS, NULL                                                            \
    }

/* For "O&": a tuple of bytes, into `const char *[MAX_ITEMS + 1]`. */
int to_options(PyObject *tuple, void *out);

bool launcher_prepare(PyObject *module);

#endif
