/* dst[y][x] = the sum of taps[j][i] * src[y + j][x + i] over a square window, in that order, and 0
 * where the window leaves the image. */
#include <kiln/kernel.h>

#include "raise.h"
#include "types.h"

#define MAX_RADIUS 15
#define MAX_SPAN (2 * MAX_RADIUS + 1)

KILN_PARAMS(KILN_SCALAR(int32_t, radius, 1), KILN_SCALAR(int64_t, width, 1024),
            KILN_TABLE(ACCUMULATOR, taps, (MAX_SPAN * MAX_SPAN)))

/* Sets n results, from windows that start along the row at `src`. */
static void filter_by_tap(kiln_context kiln, const ELEMENT *src, ACCUMULATOR *dst, int64_t n)
{
    const int64_t span = 2 * KILN_PARAM(radius) + 1, width = KILN_PARAM(width);
    KILN_FOR_THREADS(x, n) {
        dst[x] = 0;
    }
    for (int64_t j = 0; j < span; j++) {
        for (int64_t i = 0; i < span; i++) {
            const ACCUMULATOR tap = KILN_PARAM(taps)[j * span + i];
            KILN_FOR_THREADS(x, n) {
                dst[x] += (ACCUMULATOR)src[j * width + x + i] * tap;
            }
        }
    }
}

KILN_KERNEL(convolve, KILN_IN(ELEMENT, src), KILN_OUT(ACCUMULATOR, dst), KILN_VAL(int64_t, rows))
{
    const int64_t radius = KILN_PARAM(radius), width = KILN_PARAM(width);
    if (!require_range(kiln, radius, 0, MAX_RADIUS) || !require_count(kiln, width) ||
        !require_count(kiln, rows))
        return;
    /* Both ways give the same bits. By pixel is faster, but a CPU's compiler vectorises it only if
     * it can unroll the window, and clang only if the loop stands here and not in a helper. */
    const int64_t by_pixel_up_to = KILN_ON_TCC + KILN_ON_GPU > 0 ? MAX_RADIUS : KILN_ON_NATIVE * 3;
    const int span = 2 * KILN_PARAM(radius) + 1;
    KILN_FOR_BLOCKS(y, rows) {
        const int64_t filled = y + span <= rows && span <= width ? width - span + 1 : 0;
        if (radius <= by_pixel_up_to) {
            KILN_FOR_THREADS(x, filled) {
                ACCUMULATOR sum = 0;
                for (int j = 0; j < span; j++)
                    for (int i = 0; i < span; i++)
                        sum += (ACCUMULATOR)src[(y + j) * width + x + i] *
                               KILN_PARAM(taps)[j * span + i];
                dst[y * width + x] = sum;
            }
        } else {
            filter_by_tap(kiln, src + y * width, dst + y * width, filled);
        }
        KILN_FOR_THREADS(x, width - filled) {
            dst[y * width + filled + x] = 0;
        }
    }
}
