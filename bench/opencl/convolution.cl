#include "common.h"

#define SPAN (2 * ORDER + 1)

/* PoCL vectorises across work-items only what is straight code, so the loops are unrolled and the
 * edge is a choice of value. The input has room for the reads past its end. */
kernel void convolution(IN(float, src), OUT(float, dst))
{
    const size_t x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
#pragma unroll
    for (int j = 0; j < SPAN; j++)
#pragma unroll
        for (int i = 0; i < SPAN; i++)
            sum += src[(y + j) * WIDTH + x + i] * floats[j * SPAN + i];
    const int inside = (x + SPAN <= WIDTH) & (y + SPAN <= COUNT);
    dst[y * WIDTH + x] = as_float(as_int(sum) & -inside);
}
