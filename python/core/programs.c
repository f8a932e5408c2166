/* Programs, what they declare, kernels and grids. */
#include "python/core/module.h"

#include <stdlib.h>

static void destroy_program(PyObject *capsule)
{
    kiln_program_destroy(PyCapsule_GetPointer(capsule, PROGRAM));
}

FUNCTION(program_create)
{
    kiln_device *device = NULL;
    const char *name = NULL, *options[MAX_ITEMS + 1];
    PyObject *text = NULL;
    char *source = NULL;
    kiln_program *program = NULL;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&yOO&", to_device, &device, &name, &text, to_options, options) ||
        (text != Py_None && PyBytes_AsStringAndSize(text, &source, NULL) != 0))
        return NULL;
    WITHOUT_GIL(status = source ? kiln_program_from_source(device, name, source, options, &program)
                                : kiln_program_from_library(device, name, options, &program));
    return status == KILN_OK ? PyCapsule_New(program, PROGRAM, destroy_program) : fail(status);
}

static PyObject *describe_fields(const kiln_field_list *list);

static PyObject *describe_type(const kiln_type *type)
{
    const bool is_array = type->kind == KILN_TYPE_ARRAY;
    return Py_BuildValue("sinnNNn", type->name, type->kind, type->bytes, type->alignment,
                         describe_fields(&type->members),
                         is_array ? describe_type(type->element) : Py_NewRef(Py_None),
                         type->length);
}

static PyObject *describe_fields(const kiln_field_list *list)
{
    PyObject *fields = PyList_New((Py_ssize_t)list->count);
    for (size_t i = 0; fields && i < list->count; i++) {
        const kiln_field *field = &list->fields[i];
        PyObject *item = Py_BuildValue("sNini", field->name, describe_type(field->type),
                                       field->role, field->offset, field->bits);
        if (!item || PyList_SetItem(fields, (Py_ssize_t)i, item) != 0)
            Py_CLEAR(fields);
    }
    return fields;
}

static bool add_name(PyObject *names, const char *text)
{
    PyObject *name = PyUnicode_FromString(text);
    const bool is_added = name && PyList_Append(names, name) == 0;
    Py_XDECREF(name);
    return is_added;
}

FUNCTION(program_declarations)
{
    kiln_program *program = NULL;
    const kiln_declarations *declared = NULL;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&", to_program, &program))
        return NULL;
    WITHOUT_GIL(status = kiln_program_declarations(program, &declared));
    if (status != KILN_OK)
        return fail(status);
    PyObject *names = PyList_New(0);
    for (size_t i = 0; names && i < declared->kernel_count; i++)
        if (!add_name(names, declared->kernels[i].name))
            Py_CLEAR(names);
    for (const char *const *other = declared->others; names && other && *other; other++)
        if (!add_name(names, *other))
            Py_CLEAR(names);
    return Py_BuildValue("NNNN", PyBool_FromLong(declared->is_cuda), names,
                         describe_fields(&declared->params), describe_fields(&declared->variables));
}

FUNCTION(program_signature)
{
    kiln_program *program = NULL;
    const char *name = NULL;
    const kiln_signature *signature = NULL;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&s", to_program, &program, &name))
        return NULL;
    WITHOUT_GIL(status = kiln_program_signature(program, name, &signature));
    if (status != KILN_OK)
        return fail(status);
    return Py_BuildValue("NiI", describe_fields(&signature->arguments), signature->bounds.threads,
                         signature->shared_bytes);
}

FUNCTION(program_variable)
{
    kiln_program *program = NULL;
    const char *name = NULL;
    void *address = NULL;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&s", to_program, &program, &name))
        return NULL;
    WITHOUT_GIL(status = kiln_program_variable(program, name, &address, NULL));
    return status == KILN_OK ? PyLong_FromVoidPtr(address) : fail(status);
}

static void destroy_kernel(PyObject *capsule)
{
    kiln_kernel_destroy(PyCapsule_GetPointer(capsule, KERNEL));
}

/* What kiln_specialize() takes. It borrows from the call's arguments. */
struct order {
    kiln_program *program;
    const char *name;
    kiln_param params[MAX_ITEMS / 8];
    size_t count;
};

static bool read_order(PyObject *args, struct order *order)
{
    PyObject *pairs = NULL, *value = NULL;
    if (!PyArg_ParseTuple(args, "O&sO!", to_program, &order->program, &order->name, &PyTuple_Type,
                          &pairs))
        return false;
    order->count = (size_t)Py_MIN(PyTuple_Size(pairs), MAX_ITEMS / 8); /* Kiln refuses fewer */
    for (size_t i = 0; i < order->count; i++) {
        kiln_param *param = &order->params[i];
        if (!PyArg_ParseTuple(PyTuple_GetItem(pairs, (Py_ssize_t)i), "sO", &param->name, &value))
            return false;
        if (!to_value(value, &param->value)) {
            PyErr_Format(PyExc_ValueError, "parameter `%s` is out of range", param->name);
            return false;
        }
    }
    return true;
}

FUNCTION(program_tuned)
{
    struct order order;
    char *json = NULL;
    if (!read_order(args, &order))
        return NULL;
    const kiln_status status =
        kiln_program_tuned(order.program, order.name, order.params, order.count, &json);
    PyObject *text = status == KILN_OK ? Py_BuildValue("y", json) : fail(status);
    free(json);
    return text;
}

FUNCTION(specialize)
{
    struct order order;
    kiln_kernel *kernel = NULL;
    kiln_status status = KILN_OK;
    if (!read_order(args, &order))
        return NULL;
    WITHOUT_GIL(status =
                    kiln_specialize(order.program, order.name, order.params, order.count, &kernel));
    return status == KILN_OK ? PyCapsule_New(kernel, KERNEL, destroy_kernel) : fail(status);
}

FUNCTION(kernel_tier)
{
    kiln_kernel *kernel = NULL;
    kiln_tier tier = KILN_TIER_AOT;
    if (!PyArg_ParseTuple(args, "O&", to_kernel, &kernel))
        return NULL;
    WITHOUT_GIL(tier = kiln_kernel_tier(kernel));
    return PyLong_FromLong(tier);
}

FUNCTION(kernel_wait)
{
    kiln_kernel *kernel = NULL;
    kiln_grid grid;
    kiln_status status = KILN_OK;
    if (!PyArg_ParseTuple(args, "O&O&", to_kernel, &kernel, to_grid, &grid))
        return NULL;
    WITHOUT_GIL({
        if (grid.threads > 0)
            status = kiln_kernel_grid(kernel, grid, &grid);
        if (status == KILN_OK)
            status = kiln_kernel_wait(kernel);
    });
    return conclude(status);
}

FUNCTION(grid_dims)
{
    kiln_dim3 blocks, threads;
    Py_ssize_t shared = 0;
    if (!PyArg_ParseTuple(args, "(III)(III)n", &blocks.x, &blocks.y, &blocks.z, &threads.x,
                          &threads.y, &threads.z, &shared))
        return NULL;
    const kiln_grid grid = kiln_grid_dims(blocks, threads, (size_t)shared);
    return PyBytes_FromStringAndSize((const char *)&grid, sizeof grid);
}

FUNCTION(grid_counts)
{
    long long blocks = 0, items = 0;
    int threads = 0;
    if (!PyArg_ParseTuple(args, "LLi", &blocks, &items, &threads))
        return NULL;
    kiln_grid grid = blocks >= 0  ? kiln_grid_blocks(blocks)
                     : items >= 0 ? kiln_grid_items(items)
                                  : kiln_grid_auto();
    grid.threads = threads;
    return PyBytes_FromStringAndSize((const char *)&grid, sizeof grid);
}

PyMethodDef program_functions[] = {ENTRY(program_create),
                                   ENTRY(program_declarations),
                                   ENTRY(program_signature),
                                   ENTRY(program_variable),
                                   ENTRY(program_tuned),
                                   ENTRY(specialize),
                                   ENTRY(kernel_tier),
                                   ENTRY(kernel_wait),
                                   ENTRY(grid_dims),
                                   ENTRY(grid_counts),
                                   {0}};
