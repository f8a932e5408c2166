/* NumPy's descriptions of element types. */
#ifndef KILN_TOOLS_KILN_DTYPE_H
#define KILN_TOOLS_KILN_DTYPE_H

#include "rtc/jit/element.h"

#include <jansson.h>

/* Reads a header's `descr`. `*swapped` tells whether the data has the other byte order. */
kiln_status dtype_read(const json_t *descr, struct element *type, bool *swapped);

/* Adds the `descr` of a type, in quotes; a struct is so many void bytes. */
void dtype_write(struct element type, struct text *out);

#endif
