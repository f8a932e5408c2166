/* COUNT compressed sparse rows. */
#include "twin.h"

static inline void multiply_row(int64_t row, const int32_t *restrict offsets,
                                const int32_t *restrict indices, const double *restrict values,
                                const double *restrict x, double *restrict y)
{
    double sum = 0;
    for (int32_t entry = offsets[row]; entry < offsets[row + 1]; entry++)
        sum += values[entry] * x[indices[entry]];
    y[row] = sum;
}

TWIN(static, COUNT, multiply_row(i, BUFFER(0), BUFFER(1), BUFFER(2), BUFFER(3), BUFFER(4)))
