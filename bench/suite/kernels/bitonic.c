/* Sorts each block's 256 keys with a bitonic network. */
#include <kiln/kernel.h>

#define BLOCK 256

KILN_KERNEL(bitonic, KILN_IN(int, keys), KILN_OUT(int, sorted))
{
    KILN_SHARED int tile[BLOCK];
    int t = kiln_thread_id();
    int i = kiln_block_id() * BLOCK + t;
    tile[t] = keys[i];
    kiln_barrier();
    for (int size = 2; size <= BLOCK; size *= 2)
        for (int stride = size / 2; stride > 0; stride /= 2) {
            int partner = t ^ stride;
            if (partner > t) {
                int mine = tile[t], other = tile[partner];
                bool ascending = (t & size) == 0;
                if ((mine > other) == ascending) {
                    tile[t] = other;
                    tile[partner] = mine;
                }
            }
            kiln_barrier();
        }
    sorted[i] = tile[t];
}
