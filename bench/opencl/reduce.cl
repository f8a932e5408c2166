#include "common.h"

/* On a CPU, vectors over a long run beat a tree in local memory. */
kernel void reduce(IN(float16, in), OUT(float, parts), OUT(float, out))
{
    const size_t part = get_global_id(0);
    float16 a = 0, b = 0, c = 0, d = 0;
    const long end = PART_START(part + 1) / 16;
    for (long i = PART_START(part) / 16; i < end; i += 4) {
        a += in[i];
        b += in[i + 1];
        c += in[i + 2];
        d += in[i + 3];
    }
    const float16 all = a + b + c + d;
    const float4 four = all.lo.lo + all.lo.hi + all.hi.lo + all.hi.hi;
    parts[part] = four.x + four.y + four.z + four.w;
}

kernel void finish(IN(float, in), IN(float, parts), OUT(float, out))
{
    float sum = 0;
    for (int part = 0; part < PARTS; part++)
        sum += parts[part];
    *out = sum;
}
