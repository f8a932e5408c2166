#include "python/core/waiting.h"

#include "python/core/output.h"

static _Thread_local bool is_in_handler;

static bool gives_up(void *user)
{
    struct waiting *waiting = user;
    PyEval_RestoreThread(waiting->thread);
    is_in_handler = true;
    const bool has_raised = PyErr_CheckSignals() != 0 || !output_forward();
    is_in_handler = false;
    waiting->thread = PyEval_SaveThread();
    return has_raised;
}

void waiting_begin(struct waiting *waiting)
{
    waiting->collects_output = output_begin();
    waiting->thread = PyEval_SaveThread();
    kiln_set_poll(gives_up, waiting);
}

PyObject *waiting_end(struct waiting *waiting, kiln_status status, PyObject *stream, PyObject *keep)
{
    kiln_set_poll(NULL, NULL);
    PyEval_RestoreThread(waiting->thread);
    const bool is_interrupted = PyErr_Occurred() != NULL;
    if (status == KILN_OK && !is_interrupted) {
        output_end(waiting->collects_output);
        return output_forward() ? Py_NewRef(Py_None) : NULL;
    }
    if (!is_interrupted)
        fail(status);
    PyObject *type = NULL, *error = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &error, &traceback);
    if (is_interrupted || status == KILN_ERR_TIMEOUT) {
        PyObject *result = PyObject_CallMethod(stream, "_abandon", "Oi", keep, is_interrupted);
        if (!result)
            Py_INCREF(keep); /* the work may still use it */
        Py_XDECREF(result);
        PyErr_Clear();
    }
    output_end(waiting->collects_output);
    output_forward();
    PyErr_Restore(type, error, traceback);
    return NULL;
}

kiln_stream *stream_of(PyObject *stream)
{
    static PyObject *name;
    if (is_in_handler) { /* the work that it would wait for may lie under it on the stack */
        PyErr_SetString(PyExc_RuntimeError,
                        "a signal's handler cannot use Kiln while it interrupts a call of Kiln's");
        return NULL;
    }
    name = name ? name : PyUnicode_InternFromString("_handle");
    PyObject *capsule = name ? PyObject_GetAttr(stream, name) : NULL;
    kiln_stream *handle = capsule ? PyCapsule_GetPointer(capsule, STREAM) : NULL;
    Py_XDECREF(capsule);
    return handle;
}
