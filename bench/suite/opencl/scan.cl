#include "common.h"

KERNEL(BLOCK, 1) scan(IN(int, x), OUT(int, sums))
{
    local int partial[BLOCK];
    int t = get_local_id(0), i = get_global_id(0);
    partial[t] = x[i];
    BARRIER();
    for (int offset = 1; offset < BLOCK; offset *= 2) {
        int earlier = t >= offset ? partial[t - offset] : 0;
        BARRIER();
        partial[t] += earlier;
        BARRIER();
    }
    sums[i] = partial[t];
}
