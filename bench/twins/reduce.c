/* The sum of COUNT floats, a multiple of LANES. A reduction clause would leave each thread with one
 * vector of sums, and waiting for each addition; these lanes are faster. */
#include "twin.h"

#define LANES 64

static inline void sum_part(const struct call *call, int64_t part, const float *restrict in,
                            float *restrict parts)
{
    const int64_t rows = COUNT / LANES, end = rows * (part + 1) / call->threads;
    float lanes[LANES] = {0}, sum = 0;
    for (int64_t row = rows * part / call->threads; row < end; row++)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += in[row * LANES + lane];
    for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    parts[part] = sum;
}

LOOP(sum_parts, static, call->threads, sum_part(call, i, BUFFER(0), BUFFER(1)))

void twin_run(const struct call *call)
{
    const float *parts = BUFFER(1);
    float sum = 0;
    sum_parts(call);
    for (int part = 0; part < call->threads; part++)
        sum += parts[part];
    *(float *)BUFFER(2) = sum;
}
