/* The inclusive prefix sums of each block's 256 values, after Hillis and Steele. */
#include <kiln/kernel.h>

#define BLOCK 256

KILN_KERNEL(scan, KILN_IN(int, x), KILN_OUT(int, sums))
{
    KILN_SHARED int partial[BLOCK];
    int t = kiln_thread_id();
    int i = kiln_block_id() * BLOCK + t;
    partial[t] = x[i];
    kiln_barrier();
    for (int offset = 1; offset < BLOCK; offset *= 2) {
        int earlier = t >= offset ? partial[t - offset] : 0;
        kiln_barrier();
        partial[t] += earlier;
        kiln_barrier();
    }
    sums[i] = partial[t];
}
