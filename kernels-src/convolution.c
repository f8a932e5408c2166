/* dst[y][x] = the sum of taps[j][i] * src[y + j][x + i] over a square window, in that order, and 0
 * where the window leaves the image. */
#include <kiln/kernel.h>

#include "raise.h"

#ifndef ELEMENT
#define ELEMENT float
#endif
#ifndef ACCUMULATOR
#define ACCUMULATOR ELEMENT
#endif

#define MAX_RADIUS 15
#define MAX_SPAN (2 * MAX_RADIUS + 1)

KILN_PARAMS(KILN_SCALAR(int32_t, radius, 1), KILN_SCALAR(int64_t, width, 1024),
            KILN_TABLE(ACCUMULATOR, taps, (MAX_SPAN * MAX_SPAN)))

KILN_KERNEL(convolve, KILN_IN(ELEMENT, src), KILN_OUT(ACCUMULATOR, dst), KILN_VAL(int64_t, rows))
{
    const int64_t width = KILN_PARAM(width);
    if (!require_range(kiln, KILN_PARAM(radius), 0, MAX_RADIUS) || !require_count(kiln, width) ||
        !require_count(kiln, rows))
        return;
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
