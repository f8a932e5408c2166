#include "common.h"

/* A work-item keeps a tile of 4 by 32 in vectors. */
kernel void matmul(IN(float, a), IN(float16, b), OUT(float16, c))
{
    const size_t top = get_global_id(0) * 4, left = get_global_id(1) * 2;
    float16 sum[4][2] = {0};
    for (int k = 0; k < WIDTH; k++)
#pragma unroll
        for (int y = 0; y < 4; y++)
#pragma unroll
            for (int x = 0; x < 2; x++)
                sum[y][x] += a[(top + y) * WIDTH + k] * b[k * (WIDTH / 16) + left + x];
#pragma unroll
    for (int y = 0; y < 4; y++)
#pragma unroll
        for (int x = 0; x < 2; x++)
            c[(top + y) * (WIDTH / 16) + left + x] = sum[y][x];
}
