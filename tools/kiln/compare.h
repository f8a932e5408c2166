/* Whether a kernel's output is the expected one. Any two NaNs are equal, and padding is ignored. */
#ifndef KILN_TOOLS_KILN_COMPARE_H
#define KILN_TOOLS_KILN_COMPARE_H

#include "tools/kiln/array.h"

/* A float may be off by `absolute` + `relative` * |expected|. Zeroed, it must have the same bits.
 */
struct tolerance {
    double relative, absolute;
};

/* Returns how many elements of `found`, which is laid out as `expected` is, differ from that. */
size_t compare_arrays(const struct array *expected, const char *found, struct tolerance tolerance,
                      size_t *first);

#endif
