#include "common.h"

KERNEL(BLOCK, 1) bitonic(IN(int, keys), OUT(int, sorted))
{
    local int tile[BLOCK];
    int t = get_local_id(0), i = get_global_id(0);
    tile[t] = keys[i];
    BARRIER();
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
            BARRIER();
        }
    sorted[i] = tile[t];
}
