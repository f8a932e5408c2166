/* The base class of kiln.Kernel. It launches at once if every argument is plainly right, and leaves
 * all else, with every message, to the subclass's _call(). */
#include "python/core/module.h"
#include "python/core/waiting.h"

#include <pthread.h>

#define MAX_ARGUMENTS 128

/* As in python/kiln/declarations.py. */
enum form { FORM_OTHER, FORM_NUMBER, FORM_READ, FORM_WRITTEN, FORM_PADDED };

struct slot {
    PyObject *name, *dtype, *scalar; /* `scalar` is a vector's member, or `dtype` again */
    int form, is_real;
    Py_ssize_t bytes, scalars, alignment;
    PyObject *latest, *loan; /* a weak reference to the array that was last lent, or null */
};

/* The start of NumPy's array, which its ABI fixes. The buffer protocol would be a third of a call.
 */
struct ndarray {
    PyObject base;
    char *data;
    int rank;
    Py_ssize_t *shape, *strides;
    PyObject *owner, *dtype;
    int flags;
};

enum { NUMPY_C_CONTIGUOUS = 0x1, NUMPY_WRITEABLE = 0x400 };

struct launcher {
    PyObject base;
    PyObject *held; /* what all else here is borrowed from */
    kiln_kernel *kernel;
    kiln_grid grid;
    PyObject *streams; /* has the attribute `stream` */
    PyObject *lenders; /* see python/kiln/lenders.py */
    int takes_host_memory;
    unsigned forks;
    Py_ssize_t count;
    struct slot *slots;
};

struct call {
    PyObject *stream;
    bool is_converted; /* the values are numbers, bytes, and pairs of an address and a size */
    bool waits;
    PyObject *lender, *place; /* the latest one, and where it wants arrays to be; or null */
    kiln_arg args[MAX_ARGUMENTS];
};

static PyObject *ndarray, *float32, *boolean, *stream_name, *waits_name, *latest_name;
static unsigned forks = 1;

static void count_fork(void)
{
    forks++;
}

/* Whether an array of a vector's or a row's numbers has whole ones in its last axis. */
static bool has_whole_elements(const struct slot *slot, PyObject *array)
{
    PyObject *shape = PyObject_GetAttrString(array, "shape");
    const Py_ssize_t rank = shape ? PyTuple_Size(shape) : 0;
    const bool has =
        rank > 0 && PyLong_AsSsize_t(PyTuple_GetItem(shape, rank - 1)) % slot->scalars == 0;
    Py_XDECREF(shape);
    return has;
}

static bool fits(const struct slot *slot, PyObject *array, PyObject *dtype, kiln_arg buffer)
{
    return (buffer.bits & (uint64_t)(slot->alignment - 1)) == 0 &&
           (dtype == slot->dtype || (dtype == slot->scalar && has_whole_elements(slot, array)) ||
            PyObject_RichCompareBool(dtype, slot->dtype, Py_EQ) == 1);
}

static bool take_ndarray(const struct slot *slot, PyObject *object, struct call *call,
                         kiln_arg *out)
{
    const struct ndarray *array = (struct ndarray *)object;
    const int wanted = NUMPY_C_CONTIGUOUS | (slot->form == FORM_WRITTEN ? NUMPY_WRITEABLE : 0);
    Py_ssize_t bytes = array->dtype == slot->scalar ? slot->bytes / slot->scalars : slot->bytes;
    for (int axis = 0; axis < array->rank; axis++)
        bytes *= array->shape[axis];
    call->waits = true;
    *out = kiln_arg_buffer(array->data, (size_t)bytes);
    return (array->flags & wanted) == wanted && fits(slot, object, array->dtype, *out);
}

static kiln_arg buffer_of(PyObject *loan)
{
    return kiln_arg_buffer(PyLong_AsVoidPtr(PyTuple_GetItem(loan, 0)),
                           PyLong_AsSize_t(PyTuple_GetItem(loan, 1)));
}

/* A loop passes the same arrays again and again, and their loans never change. */
static PyObject *borrow(PyObject *lender, struct slot *slot, PyObject *array)
{
    PyObject *latest = slot->latest ? PyObject_CallNoArgs(slot->latest) : NULL;
    Py_XDECREF(latest);
    if (latest == array)
        return Py_NewRef(slot->loan);
    PyObject *loan = PyObject_CallFunctionObjArgs(PyTuple_GetItem(lender, 0), array, NULL);
    PyObject *reference = loan ? PyWeakref_NewRef(array, NULL) : NULL;
    if (!reference) {
        Py_XDECREF(loan);
        return NULL;
    }
    PyObject *old_reference = slot->latest, *old_loan = slot->loan;
    slot->latest = reference;
    slot->loan = Py_NewRef(loan);
    Py_XDECREF(old_reference);
    Py_XDECREF(old_loan);
    return loan;
}

static bool take_loan(PyObject *lender, struct slot *slot, PyObject *array, struct call *call,
                      kiln_arg *out)
{
    if (lender != call->lender) {
        Py_XDECREF(call->place);
        call->lender = lender;
        call->place = PyObject_CallFunctionObjArgs(PyTuple_GetItem(lender, 1), call->stream, NULL);
    }
    PyObject *loan = call->place ? borrow(lender, slot, array) : NULL;
    PyObject *place = loan ? PyTuple_GetItem(loan, 4) : NULL;
    place = place && PyList_CheckExact(place) ? PyList_GetItem(place, 0) : place;
    bool is_taken = place && place == call->place && PyTuple_GetItem(loan, 3) == Py_True;
    if (is_taken) {
        *out = buffer_of(loan);
        is_taken = fits(slot, array, PyTuple_GetItem(loan, 2), *out);
    }
    Py_XDECREF(loan);
    return is_taken;
}

static bool take_number(const struct slot *slot, PyObject *value, kiln_arg *out)
{
    if (PyLong_Check(value) || (slot->is_real && PyFloat_Check(value)))
        return to_value(value, out);
    if (slot->is_real && Py_TYPE(value) == (PyTypeObject *)float32) {
        *out = kiln_arg_float(PyFloat_AsDouble(value));
        return true;
    }
    PyObject *integer = PyIndex_Check(value) && Py_TYPE(value) != (PyTypeObject *)boolean
                            ? PyNumber_Index(value)
                            : NULL;
    const bool is_taken = integer && to_value(integer, out);
    Py_XDECREF(integer);
    PyErr_Clear();
    return is_taken;
}

static bool take(const struct launcher *self, Py_ssize_t index, PyObject *value, struct call *call)
{
    struct slot *slot = &self->slots[index];
    kiln_arg *out = &call->args[index];
    if (call->is_converted && slot->form >= FORM_READ) {
        *out = buffer_of(value);
        return true;
    }
    if (call->is_converted)
        return to_value(value, out);
    if (slot->form < FORM_READ)
        return slot->form == FORM_NUMBER && take_number(slot, value, out);
    if (Py_TYPE(value) == (PyTypeObject *)ndarray)
        return self->takes_host_memory && slot->form != FORM_PADDED &&
               take_ndarray(slot, value, call, out);
    PyObject *lender = PyDict_GetItem(self->lenders, (PyObject *)Py_TYPE(value));
    return lender && take_loan(lender, slot, value, call, out);
}

static bool take_all(const struct launcher *self, PyObject *args, PyObject *keywords,
                     struct call *call)
{
    const Py_ssize_t given = PyTuple_Size(args);
    if (given + (keywords ? PyDict_Size(keywords) : 0) != self->count)
        return false;
    for (Py_ssize_t i = 0; i < self->count; i++) {
        PyObject *value =
            i < given ? PyTuple_GetItem(args, i) : PyDict_GetItem(keywords, self->slots[i].name);
        if (!value || !take(self, i, value, call))
            return false;
    }
    return true;
}

static PyObject *launch(const struct launcher *self, const kiln_grid *grid, const struct call *call,
                        PyObject *keep)
{
    struct waiting waiting;
    kiln_stream *stream = stream_of(call->stream);
    PyObject *waits_always =
        stream && !call->waits ? PyObject_GetAttr(call->stream, waits_name) : NULL;
    const bool waits = call->waits || waits_always == Py_True;
    if (!stream || (!call->waits && !waits_always))
        return NULL;
    Py_XDECREF(waits_always);
    waiting_begin(&waiting);
    kiln_status status = kiln_launch(stream, self->kernel, *grid, call->args, (size_t)self->count);
    if (status == KILN_OK && waits)
        status = kiln_stream_sync(stream);
    return waiting_end(&waiting, status, call->stream, keep);
}

/* NotImplemented if it has done nothing. With `keep`, the values are converted ones that point into
 * that, and it waits unless that is empty. */
static PyObject *attempt(const struct launcher *self, PyObject *stream, const kiln_grid *grid,
                         PyObject *args, PyObject *keywords, PyObject *keep)
{
    if (self->forks != forks)
        return Py_NewRef(Py_NotImplemented);
    struct call call;
    call.stream = stream ? Py_NewRef(stream) : PyObject_GetAttr(self->streams, stream_name);
    call.is_converted = keep != NULL;
    call.waits = keep && PyObject_IsTrue(keep);
    call.lender = call.place = NULL;
    if (!call.stream)
        return NULL;
    PyObject *result = NULL;
    if (take_all(self, args, keywords, &call)) {
        PyObject *both = keywords ? PyTuple_Pack(2, args, keywords) : Py_NewRef(keep ? keep : args);
        result = both ? launch(self, grid, &call, both) : NULL;
        Py_XDECREF(both);
    } else if (!PyErr_Occurred()) {
        result = Py_NewRef(Py_NotImplemented);
    }
    Py_XDECREF(call.place);
    Py_DECREF(call.stream);
    return result;
}

static PyObject *call_launcher(PyObject *object, PyObject *args, PyObject *keywords)
{
    const struct launcher *self = (struct launcher *)object;
    PyObject *result = attempt(self, NULL, &self->grid, args, keywords, NULL);
    if (result != Py_NotImplemented)
        return result;
    Py_DECREF(result);
    return PyObject_CallMethod(object, "_call", "OO", args, keywords ? keywords : Py_None);
}

static PyObject *launch_method(PyObject *object, PyObject *args)
{
    PyObject *stream = NULL, *values = NULL, *keep = NULL;
    kiln_grid grid;
    if (!PyArg_ParseTuple(args, "OO&O!|O", &stream, to_grid, &grid, &PyTuple_Type, &values, &keep))
        return NULL;
    return attempt((struct launcher *)object, stream, &grid, values, NULL, keep);
}

static bool read_dims(PyObject *tuple, kiln_dim3 *out)
{
    uint32_t sizes[3] = {1, 1, 1};
    const Py_ssize_t count = PyTuple_CheckExact(tuple) ? PyTuple_Size(tuple) : 0;
    bool is_read = count >= 1 && count <= 3;
    for (Py_ssize_t i = 0; is_read && i < count; i++) {
        kiln_arg size;
        is_read = to_value(PyTuple_GetItem(tuple, i), &size) && size.kind == KILN_ARG_INT &&
                  size.bits <= INT32_MAX;
        sizes[i] = is_read ? (uint32_t)size.bits : 0;
    }
    *out = (kiln_dim3){sizes[0], sizes[1], sizes[2]};
    return is_read;
}

/* The call of RawLauncher, the base class of kiln.RawKernel. Its `_latest` is a Launcher or None.
 */
static PyObject *call_raw(PyObject *object, PyObject *args, PyObject *keywords)
{
    kiln_dim3 blocks, threads;
    if (!keywords && PyTuple_Size(args) == 3 && read_dims(PyTuple_GetItem(args, 0), &blocks) &&
        read_dims(PyTuple_GetItem(args, 1), &threads) &&
        PyTuple_CheckExact(PyTuple_GetItem(args, 2))) {
        const kiln_grid grid = kiln_grid_dims(blocks, threads, 0);
        PyObject *latest = PyObject_GetAttr(object, latest_name);
        if (!latest)
            return NULL;
        PyObject *result = latest == Py_None ? Py_NewRef(Py_NotImplemented)
                                             : attempt((struct launcher *)latest, NULL, &grid,
                                                       PyTuple_GetItem(args, 2), NULL, NULL);
        Py_DECREF(latest);
        if (result != Py_NotImplemented)
            return result;
        Py_DECREF(result);
    }
    PyObject *method = PyObject_GetAttrString(object, "_call");
    PyObject *result = method ? PyObject_Call(method, args, keywords) : NULL;
    Py_XDECREF(method);
    return result;
}

static void clear(struct launcher *self)
{
    self->forks = 0;
    for (Py_ssize_t i = 0; self->slots && i < self->count; i++) {
        Py_XDECREF(self->slots[i].latest);
        Py_XDECREF(self->slots[i].loan);
    }
    free(self->slots);
    self->slots = NULL;
    Py_CLEAR(self->held);
}

static PyObject *bind(PyObject *object, PyObject *args)
{
    struct launcher *self = (struct launcher *)object;
    PyObject *slots = NULL;
    if (self->forks == forks)
        return Py_NewRef(Py_None);
    clear(self);
    if (!PyArg_ParseTuple(args, "O&O!O&OO!p", to_kernel, &self->kernel, &PyTuple_Type, &slots,
                          to_grid, &self->grid, &self->streams, &PyDict_Type, &self->lenders,
                          &self->takes_host_memory))
        return NULL;
    self->held = Py_NewRef(args);
    self->count = Py_MIN(PyTuple_Size(slots), MAX_ARGUMENTS);
    self->slots = calloc((size_t)self->count + 1, sizeof *self->slots);
    if (!self->slots)
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < self->count; i++) {
        struct slot *slot = &self->slots[i];
        if (!PyArg_ParseTuple(PyTuple_GetItem(slots, i), "OOOipnnn", &slot->name, &slot->dtype,
                              &slot->scalar, &slot->form, &slot->is_real, &slot->bytes,
                              &slot->scalars, &slot->alignment))
            return NULL;
    }
    self->forks = forks;
    return Py_NewRef(Py_None);
}

static void destroy(PyObject *object)
{
    PyTypeObject *type = Py_TYPE(object);
    clear((struct launcher *)object);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF(type);
}

static bool add_type(PyObject *module, PyType_Spec *spec)
{
    PyObject *type = PyType_FromSpec(spec);
    const bool is_added = type && PyModule_AddType(module, (PyTypeObject *)type) == 0;
    Py_XDECREF(type);
    return is_added;
}

bool launcher_prepare(PyObject *module)
{
    static PyMethodDef methods[] = {
        {"_bind", bind, METH_VARARGS, NULL}, {"_launch", launch_method, METH_VARARGS, NULL}, {0}};
    static PyType_Slot slots[] = {{Py_tp_call, (void *)call_launcher},
                                  {Py_tp_dealloc, (void *)destroy},
                                  {Py_tp_methods, methods},
                                  {0}};
    static PyType_Spec spec = {"kiln._core.Launcher", sizeof(struct launcher), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
    static PyType_Slot raw_slots[] = {{Py_tp_call, (void *)call_raw}, {0}};
    static PyType_Spec raw_spec = {"kiln._core.RawLauncher", sizeof(PyObject), 0,
                                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, raw_slots};
    PyObject *numpy = PyImport_ImportModule("numpy");
    ndarray = numpy ? PyObject_GetAttrString(numpy, "ndarray") : NULL;
    float32 = ndarray ? PyObject_GetAttrString(numpy, "float32") : NULL;
    boolean =
        float32 ? PyObject_GetAttrString(numpy, "bool_") : NULL; /* NumPy 1 warns of its index */
    Py_XDECREF(numpy);
    stream_name = PyUnicode_InternFromString("stream");
    waits_name = PyUnicode_InternFromString("_waits");
    latest_name = PyUnicode_InternFromString("_latest");
    pthread_atfork(NULL, NULL, count_fork);
    return !PyErr_Occurred() && add_type(module, &spec) && add_type(module, &raw_spec);
}
