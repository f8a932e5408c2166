/* Calls that may wait: without the GIL, but with Python's signal handlers run meanwhile. */
#ifndef KILN_PYTHON_WAITING_H
#define KILN_PYTHON_WAITING_H

#include "python/core/common.h"

struct waiting {
    PyThreadState *thread;
    bool collects_output;
};

void waiting_begin(struct waiting *waiting);

/* Returns None, or raises what a signal's handler did, or else `status`. If work may be left, it
 * first calls `stream._abandon(keep, is_interrupted)`. */
PyObject *waiting_end(struct waiting *waiting, kiln_status status, PyObject *stream,
                      PyObject *keep);

/* The handle of a kiln.Stream, or null with an exception. */
kiln_stream *stream_of(PyObject *stream);

#endif
