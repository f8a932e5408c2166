#include "common.h"

kernel void spmv(IN(int, offsets), IN(int, indices), IN(double, values), IN(double, x),
                 OUT(double, y))
{
    const size_t row = get_global_id(0);
    double sum = 0;
    for (int entry = offsets[row]; entry < offsets[row + 1]; entry++)
        sum += values[entry] * x[indices[entry]];
    y[row] = sum;
}
