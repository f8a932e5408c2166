#include "common.h"

/* Vector types reach PoCL's vector maths, which scalar calls do not. */
kernel void explog(IN(float16, x), OUT(float16, y))
{
    const size_t i = get_global_id(0);
    y[i] = log(1.0f + exp(x[i])) * exp(-0.5f * x[i] * x[i]);
}
