/* The histogram of each row of bytes, one for each block, counted in shared memory. */
#include <kiln/kernel.h>

#define BLOCK 256

KILN_KERNEL(histogram, KILN_IN(uint8_t, bytes), KILN_OUT(int, counts), KILN_VAL(int, width))
{
    KILN_SHARED int bins[BLOCK];
    int t = kiln_thread_id(), row = kiln_block_id();
    bins[t] = 0;
    kiln_barrier();
    for (int j = t; j < width; j += BLOCK)
        kiln_shared_atomic_add(&bins[bytes[row * width + j]], 1);
    kiln_barrier();
    counts[row * BLOCK + t] = bins[t];
}
