/* COUNT elements, and the factor DOUBLE(0). */
#include "twin.h"

static inline void triad(int64_t i, double factor, const double *restrict b,
                         const double *restrict c, double *restrict a)
{
    a[i] = b[i] + factor * c[i];
}

TWIN(static, COUNT, triad(i, DOUBLE(0), BUFFER(0), BUFFER(1), BUFFER(2)))
