/* NumPy's .npy files, in format versions 1 to 3. */
#ifndef KILN_TOOLS_KILN_NPY_H
#define KILN_TOOLS_KILN_NPY_H

#include "tools/kiln/array.h"

/* `path` may be a pipe, or "-" for standard input; messages do not repeat it. The caller frees
 * `array`, after a failure too. */
kiln_status npy_read(const char *path, struct array *array);

/* Adds what numpy.save writes in front of the array's data. */
kiln_status npy_write_header(const struct array *array, struct text *out);

#endif
