/* A 2-D convolution that repeats the pixels at the edges. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int, radius, 2), KILN_TABLE(float, weights, 81))

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

KILN_KERNEL(blur, KILN_IN(float, image), KILN_OUT(float, out), KILN_VAL(int, height),
            KILN_VAL(int, width))
{
    int r = KILN_PARAM(radius);
    KILN_FOR_2D(y, height, x, width) {
        float sum = 0;
        for (int dy = -r; dy <= r; dy++)
            for (int dx = -r; dx <= r; dx++) {
                int row = clamp(y + dy, 0, height - 1);
                int column = clamp(x + dx, 0, width - 1);
                sum += KILN_PARAM(weights)[(dy + r) * (2 * r + 1) + dx + r] *
                       image[row * width + column];
            }
        out[y * width + x] = sum;
    }
}
