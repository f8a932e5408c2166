/* Brings what kernels print to sys.stdout, which in a notebook is not the process's. Between these
 * two calls, the C library's `stdout` is a stream that collects. Both need the GIL. */
#ifndef KILN_PYTHON_OUTPUT_H
#define KILN_PYTHON_OUTPUT_H

#include "python/core/common.h"

bool output_prepare(void);
bool output_begin(void);
void output_end(bool began);

/* Passes on what has come so far. False if that raised. */
bool output_forward(void);

#endif
