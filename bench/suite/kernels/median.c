/* The median of each pixel's 3 by 3 window, by sorting a local array. */
#include <kiln/kernel.h>

KILN_KERNEL(median, KILN_IN(float, image), KILN_OUT(float, out), KILN_VAL(int, height),
            KILN_VAL(int, width))
{
    KILN_FOR_2D(y, height - 2, x, width - 2) {
        float window[9];
        for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++)
                window[dy * 3 + dx] = image[(y + dy) * width + x + dx];
        for (int a = 0; a < 5; a++)
            for (int b = a + 1; b < 9; b++)
                if (window[b] < window[a]) {
                    float swapped = window[a];
                    window[a] = window[b];
                    window[b] = swapped;
                }
        out[(y + 1) * width + x + 1] = window[4];
    }
}
