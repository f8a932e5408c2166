/* Turns an image about its centre, with bilinear interpolation. */
#include <kiln/kernel.h>

#define COSINE 0.96f
#define SINE 0.28f

KILN_KERNEL(rotation, KILN_IN(float, image), KILN_OUT(float, out), KILN_VAL(int, height),
            KILN_VAL(int, width))
{
    KILN_FOR(i, height * width) {
        float x = i % width - 0.5f * width, y = i / width - 0.5f * height;
        float u = COSINE * x - SINE * y + 0.5f * width;
        float v = SINE * x + COSINE * y + 0.5f * height;
        int column = (int)floorf(u), row = (int)floorf(v);
        float value = 0;
        if (column >= 0 && column < width - 1 && row >= 0 && row < height - 1) {
            float fu = u - column, fv = v - row;
            int at = row * width + column;
            float top = (1 - fu) * image[at] + fu * image[at + 1];
            float bottom = (1 - fu) * image[at + width] + fu * image[at + width + 1];
            value = (1 - fv) * top + fv * bottom;
        }
        out[i] = value;
    }
}
