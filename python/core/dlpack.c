/* DLPack's capsules, in the form of version 1 and in the one before it. */
#include "python/core/module.h"

enum { READ_ONLY = 1, IS_COPY = 2 };

struct tensor {
    char *data;
    int32_t device_type, device, rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* the strides count elements, and are null in C's order */
    uint64_t offset;
};

struct unversioned {
    struct tensor tensor;
    void *owner;
    void (*release)(struct unversioned *self);
};

struct versioned {
    uint32_t major, minor;
    void *owner;
    void (*release)(struct versioned *self);
    uint64_t flags;
    struct tensor tensor;
};

/* Any thread may call this, even after Python has ended. */
static void release(void *block, PyObject *owner)
{
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(owner);
        PyGILState_Release(state);
    }
    free(block);
}

static void release_unversioned(struct unversioned *self)
{
    release(self, self->owner);
}

static void release_versioned(struct versioned *self)
{
    release(self, self->owner);
}

/* A consumer renames the capsule, and from then on it is the one to release the tensor. */
static void destroy_capsule(PyObject *capsule)
{
    PyObject *type = NULL, *error = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &error, &traceback);
    if (PyCapsule_IsValid(capsule, "dltensor")) {
        struct unversioned *self = PyCapsule_GetPointer(capsule, "dltensor");
        if (self->release)
            self->release(self);
    } else if (PyCapsule_IsValid(capsule, "dltensor_versioned")) {
        struct versioned *self = PyCapsule_GetPointer(capsule, "dltensor_versioned");
        if (self->release)
            self->release(self);
    }
    PyErr_Restore(type, error, traceback);
}

FUNCTION(dlpack_export)
{
    PyObject *owner = NULL, *shape = NULL;
    struct tensor tensor = {.lanes = 1};
    int is_versioned = 0, is_writable = 0, is_copy = 0;
    if (!PyArg_ParseTuple(args, "OO&(ii)(BB)O!ppp", &owner, to_address, &tensor.data,
                          &tensor.device_type, &tensor.device, &tensor.code, &tensor.bits,
                          &PyTuple_Type, &shape, &is_versioned, &is_writable, &is_copy))
        return NULL;
    tensor.rank = (int32_t)PyTuple_Size(shape);
    struct versioned *block = malloc(sizeof *block + 2 * sizeof(int64_t) * (size_t)tensor.rank);
    if (!block)
        return PyErr_NoMemory();
    tensor.shape = (int64_t *)(block + 1);
    tensor.strides = tensor.shape + tensor.rank;
    for (int64_t axis = tensor.rank - 1, stride = 1; axis >= 0; stride *= tensor.shape[axis--]) {
        tensor.shape[axis] = PyLong_AsLongLong(PyTuple_GetItem(shape, axis));
        tensor.strides[axis] = stride;
    }
    const uint64_t flags = (is_writable ? 0U : READ_ONLY) | (is_copy ? IS_COPY : 0U);
    if (is_versioned)
        *block = (struct versioned){1, 0, Py_NewRef(owner), release_versioned, flags, tensor};
    else
        *(struct unversioned *)block =
            (struct unversioned){tensor, Py_NewRef(owner), release_unversioned};
    PyObject *capsule =
        PyCapsule_New(block, is_versioned ? "dltensor_versioned" : "dltensor", destroy_capsule);
    if (!capsule)
        release(block, owner);
    return capsule;
}

static PyObject *list_of(const int64_t *values, int32_t count)
{
    PyObject *list = values || count == 0 ? PyList_New(count) : Py_NewRef(Py_None);
    for (int32_t i = 0; list && values && i < count; i++) {
        PyObject *item = PyLong_FromLongLong(values[i]);
        if (!item || PyList_SetItem(list, i, item) != 0)
            Py_CLEAR(list);
    }
    return list;
}

FUNCTION(dlpack_import)
{
    PyObject *capsule = NULL;
    if (!PyArg_ParseTuple(args, "O", &capsule))
        return NULL;
    const bool is_versioned = PyCapsule_IsValid(capsule, "dltensor_versioned");
    const char *name = is_versioned ? "dltensor_versioned" : "dltensor";
    void *block = PyCapsule_GetPointer(capsule, name);
    const struct versioned *versioned = block;
    if (!block)
        return NULL;
    if (is_versioned && versioned->major != 1)
        return PyErr_Format(PyExc_BufferError, "DLPack %u is not known", versioned->major);
    const struct tensor *tensor = is_versioned ? &versioned->tensor : block;
    PyObject *owner = PyCapsule_New(block, name, destroy_capsule);
    if (!owner)
        return NULL;
    PyCapsule_SetName(capsule, is_versioned ? "used_dltensor_versioned" : "used_dltensor");
    return Py_BuildValue("NK(ii)(iii)NNN", owner, (uintptr_t)tensor->data + tensor->offset,
                         tensor->device_type, tensor->device, tensor->code, tensor->bits,
                         tensor->lanes, list_of(tensor->shape, tensor->rank),
                         list_of(tensor->strides, tensor->rank),
                         PyBool_FromLong(!is_versioned || !(versioned->flags & READ_ONLY)));
}

PyMethodDef dlpack_functions[] = {ENTRY(dlpack_export), ENTRY(dlpack_import), {0}};
