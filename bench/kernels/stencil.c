/* A star-shaped stencil on the inside of `depth` square layers. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int32_t, radius, 1), KILN_SCALAR(int32_t, width, 128),
            KILN_TABLE(float, weights, 9))

KILN_KERNEL(stencil, KILN_IN(float, src), KILN_OUT(float, dst), KILN_VAL(int64_t, depth))
{
    const int64_t radius = KILN_PARAM(radius), width = KILN_PARAM(width), layer = width * width;
    KILN_FOR_BLOCKS(z, depth - 2 * radius) {
        KILN_FOR_THREADS_2D(y, width - 2 * radius, x, width - 2 * radius) {
            const int64_t at = (z + radius) * layer + (y + radius) * width + x + radius;
            float sum = KILN_PARAM(weights)[0] * src[at];
            for (int64_t r = 1; r <= radius; r++)
                sum += KILN_PARAM(weights)[r] *
                       (src[at - r] + src[at + r] + src[at - r * width] + src[at + r * width] +
                        src[at - r * layer] + src[at + r * layer]);
            dst[at] = sum;
        }
    }
}
