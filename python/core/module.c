#include "python/core/module.h"

#include "python/core/output.h"

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "kiln._core", .m_size = -1};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    if (!output_prepare())
        return PyErr_NoMemory();
    PyObject *module = PyModule_Create(&definition);
    if (module && launcher_prepare(module) &&
        PyModule_AddStringConstant(module, "version", kiln_version()) == 0 &&
        PyModule_AddFunctions(module, device_functions) == 0 &&
        PyModule_AddFunctions(module, stream_functions) == 0 &&
        PyModule_AddFunctions(module, program_functions) == 0 &&
        PyModule_AddFunctions(module, algorithm_functions) == 0 &&
        PyModule_AddFunctions(module, dlpack_functions) == 0)
        return module;
    Py_XDECREF(module);
    return NULL;
}
