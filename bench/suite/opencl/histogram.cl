#include "common.h"

KERNEL(BLOCK, 1) histogram(IN(uchar, bytes), OUT(int, counts), int width)
{
    local int bins[BLOCK];
    int t = get_local_id(0), row = get_group_id(0);
    bins[t] = 0;
    BARRIER();
    for (int j = t; j < width; j += BLOCK)
        atomic_add(&bins[bytes[row * width + j]], 1);
    BARRIER();
    counts[row * BLOCK + t] = bins[t];
}
