/* Sums over a sliding window, from a tile with a halo. `x` has 2 * RADIUS extra values. */
#include <kiln/kernel.h>

#define BLOCK 256
#define RADIUS 7

KILN_KERNEL(moving_sum, KILN_IN(float, x), KILN_OUT(float, sums))
{
    KILN_SHARED float tile[BLOCK + 2 * RADIUS];
    int t = kiln_thread_id();
    int i = kiln_block_id() * BLOCK + t;
    tile[t] = x[i];
    if (t < 2 * RADIUS)
        tile[BLOCK + t] = x[BLOCK + i];
    kiln_barrier();
    float sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += tile[t + k];
    sums[i] = sum;
}
