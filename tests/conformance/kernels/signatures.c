/* Every kind of argument. */
#include "shapes.h"
#include "verdict.h"

#include <kiln/kernel.h>

KILN_KERNEL(none)
{
    kiln_raise(17, 0, 0, 0);
}

KILN_KERNEL(most, KILN_OUT(double, out), KILN_VAL(double, a1), KILN_VAL(int32_t, a2),
            KILN_VAL(double, a3), KILN_VAL(int32_t, a4), KILN_VAL(double, a5),
            KILN_VAL(int32_t, a6), KILN_VAL(double, a7), KILN_VAL(int32_t, a8),
            KILN_VAL(double, a9), KILN_VAL(int32_t, a10), KILN_VAL(double, a11),
            KILN_VAL(int32_t, a12), KILN_VAL(double, a13), KILN_VAL(int32_t, a14),
            KILN_VAL(double, a15), KILN_VAL(int32_t, a16), KILN_VAL(double, a17),
            KILN_VAL(int32_t, a18), KILN_VAL(double, a19), KILN_VAL(int32_t, a20),
            KILN_VAL(double, a21), KILN_VAL(int32_t, a22), KILN_VAL(double, a23),
            KILN_VAL(int32_t, a24), KILN_VAL(double, a25), KILN_VAL(int32_t, a26),
            KILN_VAL(double, a27), KILN_VAL(int32_t, a28), KILN_VAL(double, a29),
            KILN_VAL(int32_t, a30), KILN_VAL(double, a31))
{
    const double all[] = {a1,  a2,  a3,  a4,  a5,  a6,  a7,  a8,  a9,  a10, a11,
                          a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22,
                          a23, a24, a25, a26, a27, a28, a29, a30, a31};
    KILN_FOR(i, 31)
        out[i] = all[i];
}

#define AS_ARGUMENT(type, name, least, most) , KILN_VAL(type, name)
#define AS_BITS(type, name, least, most) (uint64_t)(name),
#define EXPANDED_KERNEL(...) KILN_KERNEL(__VA_ARGS__)

EXPANDED_KERNEL(integers, KILN_OUT(uint64_t, out) INTEGER_TYPES(AS_ARGUMENT))
{
    const uint64_t all[] = {INTEGER_TYPES(AS_BITS)};
    memcpy(out, all, sizeof all);
}

KILN_KERNEL(reals, KILN_OUT(double, out), KILN_VAL(float, narrow), KILN_VAL(double, wide))
{
    out[0] = narrow;
    out[1] = wide;
}

static double total_of(struct count_and_mean sample)
{
    return sample.count * sample.mean;
}

KILN_KERNEL(aggregates, KILN_INOUT(struct verdict, verdict), KILN_VAL(enum colour, colour),
            KILN_VAL(enum direction, direction), KILN_VAL(struct three_bytes, rgb),
            KILN_VAL(struct count_and_mean, sample), KILN_VAL(struct point_and_tag, point),
            KILN_VAL(char, letter), KILN_VAL(struct over_aligned, aligned),
            KILN_VAL(struct scale_and_target, job), KILN_VAL(struct nearly_4k, large),
            KILN_IN(float, absent))
{
    EXPECT(colour == BLUE && direction == DOWN && letter == 'k' && !absent);
    EXPECT(rgb.bytes[0] == 1 && rgb.bytes[1] == 2 && rgb.bytes[2] == 255);
    EXPECT(sample.count == -3 && sample.mean == 0.25 && total_of(sample) == -0.75);
    EXPECT(point.x == 1.5f && point.y == -2.5f && point.tag == 77);
    EXPECT(aligned.first == 8.0f && aligned.second == 9);
    EXPECT(large.words[0] == 5 && large.words[899] == 6);
    EXPECT(job.scale == 3.0f);
    if (kiln_thread_id() == 0)
        kiln_atomic_add(job.target, 1);
    point.tag = large.words[899] = 0; /* each block has its own copy */
}
