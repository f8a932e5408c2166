/* COUNT rows of WIDTH; ORDER is the radius, and the floats are the taps. */
#include "twin.h"

static inline void convolve_row(const struct call *call, int64_t y, const float *restrict src,
                                float *restrict dst)
{
    const int span = 2 * ORDER + 1, width = WIDTH;
    const int filled = y + span <= COUNT ? width - span + 1 : 0;
    for (int x = 0; x < filled; x++) {
        float sum = 0;
        for (int j = 0; j < span; j++)
            for (int i = 0; i < span; i++)
                sum += src[(y + j) * width + x + i] * FLOAT(j * span + i);
        dst[y * width + x] = sum;
    }
    for (int x = filled; x < width; x++)
        dst[y * width + x] = 0;
}

TWIN(static, COUNT, convolve_row(call, i, BUFFER(0), BUFFER(1)))
