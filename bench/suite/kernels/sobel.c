/* Sobel's edge strength of an 8-bit image. */
#include <kiln/kernel.h>
#include <stdlib.h>

KILN_PARAMS(KILN_SCALAR(int, width, 1000))

KILN_KERNEL(sobel, KILN_IN(uint8_t, image), KILN_OUT(uint8_t, edges), KILN_VAL(int, height))
{
    int w = KILN_PARAM(width);
    KILN_FOR(i, height * w) {
        int y = i / w, x = i % w;
        if (x == 0 || x == w - 1 || y == 0 || y == height - 1) {
            edges[i] = 0;
            continue;
        }
        int gx = image[i - w + 1] + 2 * image[i + 1] + image[i + w + 1] - image[i - w - 1] -
                 2 * image[i - 1] - image[i + w - 1];
        int gy = image[i + w - 1] + 2 * image[i + w] + image[i + w + 1] - image[i - w - 1] -
                 2 * image[i - w] - image[i - w + 1];
        int strength = abs(gx) + abs(gy);
        edges[i] = strength > 255 ? 255 : strength;
    }
}
