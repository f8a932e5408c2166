/* The exclusive sums of COUNT integers. Each thread adds up its part, and then scans it. */
#include "twin.h"

static inline void sum_part(const struct call *call, int64_t part, const int32_t *restrict in,
                            int32_t *restrict parts)
{
    const int64_t end = PART_START(part + 1, call->threads);
    int32_t sum = 0;
    for (int64_t i = PART_START(part, call->threads); i < end; i++)
        sum += in[i];
    parts[part] = sum;
}

static inline void scan_part(const struct call *call, int64_t part, const int32_t *restrict in,
                             const int32_t *restrict parts, int32_t *restrict out)
{
    const int64_t start = PART_START(part, call->threads);
    const int64_t end = PART_START(part + 1, call->threads);
    int32_t sum = 0;
    for (int64_t earlier = 0; earlier < part; earlier++)
        sum += parts[earlier];
#pragma omp simd reduction(inscan, + : sum)
    for (int64_t i = start; i < end; i++) {
        out[i] = sum;
#pragma omp scan exclusive(sum)
        sum += in[i];
    }
}

LOOP(sum_parts, static, call->threads, sum_part(call, i, BUFFER(0), BUFFER(1)))
LOOP(scan_parts, static, call->threads, scan_part(call, i, BUFFER(0), BUFFER(1), BUFFER(2)))

void twin_run(const struct call *call)
{
    sum_parts(call);
    scan_parts(call);
}
