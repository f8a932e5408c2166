#include "common.h"

#define LAYER (WIDTH * WIDTH)

kernel void stencil(IN(float, src), OUT(float, dst))
{
    const size_t at = (get_global_id(2) + ORDER) * LAYER + (get_global_id(1) + ORDER) * WIDTH +
                      get_global_id(0) + ORDER;
    float sum = floats[0] * src[at];
#pragma unroll
    for (int r = 1; r <= ORDER; r++)
        sum += floats[r] * (src[at - r] + src[at + r] + src[at - r * WIDTH] + src[at + r * WIDTH] +
                            src[at - r * LAYER] + src[at + r * LAYER]);
    dst[at] = sum;
}
