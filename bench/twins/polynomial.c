/* COUNT elements; ORDER is the degree, and the floats are the coefficients. */
#include "twin.h"

static inline void evaluate(const struct call *call, int64_t i, const float *restrict x,
                            float *restrict y)
{
    float sum = FLOAT(ORDER);
    for (int k = ORDER - 1; k >= 0; k--)
        sum = sum * x[i] + FLOAT(k);
    y[i] = sum;
}

TWIN(static, COUNT, evaluate(call, i, BUFFER(0), BUFFER(1)))
