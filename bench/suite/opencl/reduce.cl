#include "common.h"

KERNEL(BLOCK, 1) reduce(IN(float, x), OUT(float, sums), int n)
{
    local float partial[BLOCK];
    int t = get_local_id(0), i = get_global_id(0);
    partial[t] = i < n ? x[i] : 0;
    BARRIER();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride)
            partial[t] += partial[t + stride];
        BARRIER();
    }
    if (t == 0)
        sums[get_group_id(0)] = partial[0];
}
