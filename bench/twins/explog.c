/* COUNT elements. */
#include "twin.h"

#include <math.h>

static inline void map(int64_t i, const float *restrict x, float *restrict y)
{
    y[i] = logf(1.0F + expf(x[i])) * expf(-0.5F * x[i] * x[i]);
}

TWIN(static, COUNT, map(i, BUFFER(0), BUFFER(1)))
