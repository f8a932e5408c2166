#include "common.h"

#define RADIUS 7

KERNEL(BLOCK, 1) moving_sum(IN(float, x), OUT(float, sums))
{
    local float tile[BLOCK + 2 * RADIUS];
    int t = get_local_id(0), i = get_global_id(0);
    tile[t] = x[i];
    if (t < 2 * RADIUS)
        tile[BLOCK + t] = x[BLOCK + i];
    BARRIER();
    float sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += tile[t + k];
    sums[i] = sum;
}
