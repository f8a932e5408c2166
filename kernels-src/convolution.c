/* dst[y][x] = the sum of taps[j][i] * src[y + j][x + i] over a square window, in that order, and 0
 * where the window leaves the image. */
#include <kiln/kernel.h>

#include "raise.h"
#include "types.h"

#define MAX_RADIUS 15
#define MAX_SPAN (2 * MAX_RADIUS + 1)

KILN_PARAMS(KILN_SCALAR(int32_t, radius, 1), KILN_SCALAR(int64_t, width, 1024),
            KILN_TABLE(ACCUMULATOR, taps, (MAX_SPAN * MAX_SPAN)))

#define STRIP 4

/* Sets STRIP outputs, from *dst down, where `left` rows of the image remain. Each input is loaded
 * once for all the outputs that use it. */
static void convolve_strip(kiln_context kiln, const ELEMENT *src, ACCUMULATOR *dst, int left,
                           bool fits_across)
{
    const int64_t width = KILN_PARAM(width);
    const int span = 2 * KILN_PARAM(radius) + 1;
    ACCUMULATOR sums[STRIP] = {0};
    if (fits_across)
#pragma unroll 12 /* left to itself, NVRTC unrolls this too late to fold the taps */
        for (int row = 0; row < span + STRIP - 1; row++)
            for (int i = 0; i < span; i++) {
                const ACCUMULATOR value = row < left ? (ACCUMULATOR)src[row * width + i] : 0;
                for (int k = 0; k < STRIP; k++)
                    if (row >= k && row - k < span)
                        sums[k] += value * KILN_PARAM(taps)[(row - k) * span + i];
            }
    for (int k = 0; k < STRIP; k++)
        if (k < left)
            dst[k * width] = k + span <= left ? sums[k] : 0;
}

/* Loads bound a GPU, and a small image has too few rows to fill it. It gives the bits of the plain
 * form. */
static void convolve_tiles(kiln_context kiln, const ELEMENT *src, ACCUMULATOR *dst, int64_t rows)
{
    const int64_t width = KILN_PARAM(width), threads = kiln_thread_count();
    const int span = 2 * KILN_PARAM(radius) + 1;
    const uint64_t across = (uint64_t)(width + threads - 1) / (uint64_t)threads;
    KILN_FOR_BLOCKS(tile, (rows + STRIP - 1) / STRIP * (int64_t)across) {
        const int64_t x = (int64_t)((uint64_t)tile % across) * threads + kiln_thread_id();
        const int64_t y = (int64_t)((uint64_t)tile / across) * STRIP, at = y * width + x;
        if (x < width && rows - y >= span + STRIP) /* the usual case, with no test of a row */
            convolve_strip(kiln, src + at, dst + at, INT_MAX, x + span <= width);
        else if (x < width)
            convolve_strip(kiln, src + at, dst + at, (int)(rows - y), x + span <= width);
    }
}

KILN_KERNEL(convolve, KILN_IN(ELEMENT, src), KILN_OUT(ACCUMULATOR, dst), KILN_VAL(int64_t, rows))
{
    const int64_t radius = KILN_PARAM(radius), width = KILN_PARAM(width);
    if (!require_range(kiln, radius, 0, MAX_RADIUS) || !require_count(kiln, width) ||
        !require_count(kiln, rows))
        return;
    if (KILN_ON_GPU) {
        convolve_tiles(kiln, src, dst, rows);
        return;
    }
    const int span = 2 * KILN_PARAM(radius) + 1;
    KILN_FOR_BLOCKS(y, rows) {
        const int64_t filled = y + span <= rows && span <= width ? width - span + 1 : 0;
        KILN_FOR_THREADS(x, filled) {
            ACCUMULATOR sum = 0;
            for (int j = 0; j < span; j++)
                for (int i = 0; i < span; i++)
                    sum +=
                        (ACCUMULATOR)src[(y + j) * width + x + i] * KILN_PARAM(taps)[j * span + i];
            dst[y * width + x] = sum;
        }
        KILN_FOR_THREADS(x, width - filled) {
            dst[y * width + filled + x] = 0;
        }
    }
}
