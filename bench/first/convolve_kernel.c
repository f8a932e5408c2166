/* The benchmark's convolution, as a Kiln user would write it. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int32_t, radius, 1), KILN_SCALAR(int32_t, width, 1024),
            KILN_TABLE(float, taps, 81))

static void convolve_row(kiln_context kiln, const float *src, float *dst, int64_t y)
{
    const int span = 2 * KILN_PARAM(radius) + 1;
    const int width = KILN_PARAM(width);
    KILN_FOR_THREADS(x, width - span + 1) {
        float sum = 0;
        for (int j = 0; j < span; j++)
            for (int i = 0; i < span; i++)
                sum += src[(y + j) * width + x + i] * KILN_PARAM(taps)[j * span + i];
        dst[y * width + x] = sum;
    }
}

KILN_KERNEL(convolve, KILN_IN(float, src), KILN_OUT(float, dst), KILN_VAL(int32_t, rows))
{
    KILN_FOR_BLOCKS(y, rows - 2 * KILN_PARAM(radius)) {
        convolve_row(kiln, src, dst, y);
    }
}

#ifdef WITH_LONG_LAUNCH
/* The same, drawn out into one long launch. Each block notes the tier that ran it. */
KILN_KERNEL(convolve_long, KILN_IN(float, src), KILN_OUT(float, dst), KILN_VAL(int32_t, rows),
            KILN_VAL(int32_t, repeats), KILN_OUT(uint8_t, was_native))
{
    KILN_FOR_BLOCKS(y, rows - 2 * KILN_PARAM(radius)) {
        for (int i = 0; i < repeats; i++)
            convolve_row(kiln, src, dst, y);
    }
    KILN_ONCE
    {
        was_native[kiln_block_id()] = KILN_ON_NATIVE;
    }
}
#endif
