/* NumPy's descriptions of element types. */
#ifndef KILN_TOOLS_KILN_DTYPE_H
#define KILN_TOOLS_KILN_DTYPE_H

#include "tools/kiln/array.h"

/* Reads a header's `descr`. `*swapped` tells whether the data has the other byte order. */
kiln_status dtype_read(const json_t *descr, struct element *type, bool *swapped);

/* Holds the fields that an array's file has named to those of its declared type. Their places and
 * types must agree. A name may differ, unless the struct has it in another place. */
kiln_status dtype_check_fields(const struct array *array);

/* Adds the `descr` of a type. A union, and a run of bit-fields, is so many void bytes. */
void dtype_write(struct element type, struct text *out);

#endif
