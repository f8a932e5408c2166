#include "common.h"

/* A sub-group is OpenCL's warp. The platform chooses its size, and has a sum of its own for it. */
KERNEL(BLOCK, 1) row_dot(IN(float, a), IN(float, b), OUT(float, dots), int width)
{
    local float partial[BLOCK];
    int t = get_local_id(0), row = get_group_id(0);
    float sum = 0;
    for (int j = t; j < width; j += BLOCK)
        sum += a[row * width + j] * b[row * width + j];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0)
        partial[get_sub_group_id()] = sum;
    BARRIER();
    if (t == 0) {
        float total = 0;
        for (int warp = 0; warp < get_num_sub_groups(); warp++)
            total += partial[warp];
        dots[row] = total;
    }
}
