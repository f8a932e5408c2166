/* The softmax of each row, one for each block. */
#include <kiln/kernel.h>

KILN_KERNEL(softmax, KILN_IN(float, x), KILN_OUT(float, y), KILN_VAL(int, width))
{
    const float *in = x + kiln_block_id() * width;
    float *out = y + kiln_block_id() * width;
    float largest = -FLT_MAX;
    for (int j = kiln_thread_id(); j < width; j += kiln_thread_count())
        largest = fmaxf(largest, in[j]);
    largest = kiln_block_max(largest);
    float sum = 0;
    for (int j = kiln_thread_id(); j < width; j += kiln_thread_count()) {
        out[j] = expf(in[j] - largest);
        sum += out[j];
    }
    sum = kiln_block_sum(sum);
    for (int j = kiln_thread_id(); j < width; j += kiln_thread_count())
        out[j] /= sum;
}
