/* The brightness of 8-bit RGB pixels. */
#include <kiln/kernel.h>

KILN_KERNEL(grey, KILN_IN(uint8_t, rgb), KILN_OUT(uint8_t, out), KILN_VAL(int, n))
{
    KILN_FOR(i, n) {
        int r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
        out[i] = (77 * r + 150 * g + 29 * b + 128) >> 8;
    }
}
