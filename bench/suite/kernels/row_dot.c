/* The dot product of each pair of rows, one for each block, summed by warp shuffles. */
#include <kiln/kernel.h>

#define BLOCK 256
#define WARP 32

KILN_KERNEL(row_dot, KILN_IN(float, a), KILN_IN(float, b), KILN_OUT(float, dots),
            KILN_VAL(int, width))
{
    KILN_SHARED float partial[BLOCK / WARP];
    int t = kiln_thread_id(), row = kiln_block_id();
    float sum = 0;
    for (int j = t; j < width; j += BLOCK)
        sum += a[row * width + j] * b[row * width + j];
    for (int offset = WARP / 2; offset > 0; offset /= 2)
        sum += kiln_warp_shuffle_down(sum, offset);
    if (kiln_lane_id() == 0)
        partial[kiln_warp_id()] = sum;
    kiln_barrier();
    if (t == 0) {
        float total = 0;
        for (int warp = 0; warp < BLOCK / WARP; warp++)
            total += partial[warp];
        dots[row] = total;
    }
}
