#include "common.h"

kernel void polynomial(IN(float, x), OUT(float, y))
{
    const size_t i = get_global_id(0);
    float sum = floats[ORDER];
#pragma unroll
    for (int k = ORDER - 1; k >= 0; k--)
        sum = sum * x[i] + floats[k];
    y[i] = sum;
}
