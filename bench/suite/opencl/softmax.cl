#include "common.h"

KERNEL(BLOCK, 1) softmax(IN(float, x), OUT(float, y), int width)
{
    global const float *in = x + get_group_id(0) * width;
    global float *out = y + get_group_id(0) * width;
    int t = get_local_id(0);
    float largest = -FLT_MAX;
    for (int j = t; j < width; j += BLOCK)
        largest = fmax(largest, in[j]);
    largest = work_group_reduce_max(largest);
    float sum = 0;
    for (int j = t; j < width; j += BLOCK) {
        out[j] = exp(in[j] - largest);
        sum += out[j];
    }
    sum = work_group_reduce_add(sum);
    for (int j = t; j < width; j += BLOCK)
        out[j] /= sum;
}
