/* The VALUE of a NAME=VALUE. */
#ifndef KILN_TOOLS_KILN_VALUE_H
#define KILN_TOOLS_KILN_VALUE_H

#include "tools/kiln/array.h"

bool field_is_buffer(const kiln_field *field);

/* Reads `text` as elements of the field's type: one, unless it is a buffer or a table. `null`
 * leaves `array->data` null. The caller frees `array`, after a failure too. */
kiln_status value_read(const kiln_field *field, const char *text, struct array *array);

/* Likewise the first elements of a CUDA variable, unless `text` is null. */
kiln_status value_read_variable(const kiln_field *field, const char *text, struct array *array);

/* Zeros in the shape of all of one. */
kiln_status value_make_variable(const kiln_field *field, struct array *array);

/* The value of a field that is not a buffer; it borrows from `array`. */
kiln_arg value_as_arg(const kiln_field *field, const struct array *array);

#endif
