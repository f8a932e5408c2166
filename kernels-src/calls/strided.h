/* What kiln_copy_strided() tells its kernel. The last axis changes fastest. */
#ifndef KILN_LIBRARY_STRIDED_H
#define KILN_LIBRARY_STRIDED_H

#include <stdint.h>

#define STRIDED_MAX_RANK 16

struct strided {
    struct strided_axis {
        int64_t size, to, from; /* the strides are in bytes */
    } axes[STRIDED_MAX_RANK + 1];
    int32_t rank;
    int32_t unit; /* 1, 2, 4 or 8 bytes, to which all addresses are aligned */
};

#endif
