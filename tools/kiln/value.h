/* The VALUE of a NAME=VALUE. */
#ifndef KILN_TOOLS_KILN_VALUE_H
#define KILN_TOOLS_KILN_VALUE_H

#include "tools/kiln/array.h"

bool field_is_buffer(const kiln_field *field);

/* Reads `text` as elements of the field's type: one, unless it is a buffer or a table. `null`
 * leaves `array->data` null. The caller frees `array`, after a failure too. */
kiln_status value_read(const kiln_field *field, const char *text, struct array *array);

/* The value of a field that is not a buffer; it borrows from `array`. */
kiln_arg value_as_arg(const kiln_field *field, const struct array *array);

#endif
