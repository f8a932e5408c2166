/* The convolution, drawn out into one long launch. Each block notes the tier that ran it. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int32_t, radius, 1), KILN_SCALAR(int32_t, width, 1024),
            KILN_TABLE(float, taps, 81))

KILN_KERNEL(takeover, KILN_IN(float, src), KILN_OUT(float, dst), KILN_VAL(int32_t, repeats),
            KILN_OUT(uint8_t, was_native))
{
    const int span = 2 * KILN_PARAM(radius) + 1, width = KILN_PARAM(width);
    const int64_t y = kiln_block_id();
    for (int repeat = 0; repeat < repeats; repeat++) {
        KILN_FOR_THREADS(x, width - span + 1) {
            float sum = 0;
            for (int j = 0; j < span; j++)
                for (int i = 0; i < span; i++)
                    sum += src[(y + j) * width + x + i] * KILN_PARAM(taps)[j * span + i];
            dst[y * width + x] = sum;
        }
    }
    KILN_ONCE
    {
        was_native[y] = KILN_ON_NATIVE;
    }
}
