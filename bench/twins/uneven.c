/* COUNT chains of dependent steps, each as long as its input says. */
#include "twin.h"

static inline void walk(int64_t i, const int32_t *restrict steps, uint32_t *restrict out)
{
    uint32_t state = (uint32_t)i;
    for (int32_t step = 0; step < steps[i]; step++)
        state = (state ^ (state >> 15)) * 2654435761U + 1;
    out[i] = state;
}

TWIN(dynamic, COUNT, walk(i, BUFFER(0), BUFFER(1)))
