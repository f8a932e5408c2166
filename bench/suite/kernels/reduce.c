/* The sum of each block's 256 values, by a tree in shared memory. */
#include <kiln/kernel.h>

#define BLOCK 256

KILN_KERNEL(reduce, KILN_IN(float, x), KILN_OUT(float, sums), KILN_VAL(int, n))
{
    KILN_SHARED float partial[BLOCK];
    int t = kiln_thread_id();
    int i = kiln_block_id() * BLOCK + t;
    partial[t] = i < n ? x[i] : 0;
    kiln_barrier();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride)
            partial[t] += partial[t + stride];
        kiln_barrier();
    }
    if (t == 0)
        sums[kiln_block_id()] = partial[0];
}
