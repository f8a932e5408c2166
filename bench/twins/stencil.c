/* COUNT layers of WIDTH by WIDTH; ORDER is the radius, and the floats are the weights. */
#include "twin.h"

static inline void stencil_layer(const struct call *call, int64_t z, const float *restrict src,
                                 float *restrict dst)
{
    const int64_t radius = ORDER, width = WIDTH, layer = width * width;
    for (int64_t y = radius; y < width - radius; y++)
        for (int64_t x = radius; x < width - radius; x++) {
            const int64_t at = z * layer + y * width + x;
            float sum = FLOAT(0) * src[at];
            for (int64_t r = 1; r <= radius; r++)
                sum += FLOAT(r) * (src[at - r] + src[at + r] + src[at - r * width] +
                                   src[at + r * width] + src[at - r * layer] + src[at + r * layer]);
            dst[at] = sum;
        }
}

TWIN(static, COUNT - 2 * ORDER, stencil_layer(call, i + ORDER, BUFFER(0), BUFFER(1)))
