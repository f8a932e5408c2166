/* The steps that each point of the Mandelbrot picture takes to escape. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int, limit, 256))

KILN_KERNEL(mandelbrot, KILN_OUT(int, steps), KILN_VAL(int, height), KILN_VAL(int, width))
{
    KILN_FOR_2D(y, height, x, width) {
        float cr = -2.0f + 3.0f * x / width;
        float ci = -1.0f + 2.0f * y / height;
        float zr = 0, zi = 0;
        int k;
        for (k = 0; k < KILN_PARAM(limit); k++) {
            if (zr * zr + zi * zi > 4.0f)
                break;
            float next = zr * zr - zi * zi + cr;
            zi = 2.0f * zr * zi + ci;
            zr = next;
        }
        steps[y * width + x] = k;
    }
}
