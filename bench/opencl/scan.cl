#include "common.h"

kernel void scan(IN(int, in), OUT(int, parts), OUT(int, out))
{
    const size_t part = get_global_id(0);
    const long end = PART_START(part + 1);
    int sum = 0;
    for (long i = PART_START(part); i < end; i++)
        sum += in[i];
    parts[part] = sum;
}

kernel void finish(IN(int8, in), IN(int, parts), OUT(int8, out))
{
    const size_t part = get_global_id(0);
    const long end = PART_START(part + 1) / 8;
    int8 before = 0;
    for (size_t earlier = 0; earlier < part; earlier++)
        before += parts[earlier];
    for (long i = PART_START(part) / 8; i < end; i++) {
        int8 sums = in[i];
        sums += (int8)(0, sums.s012, sums.s3456);
        sums += (int8)(0, 0, sums.s01, sums.s2345);
        sums += (int8)((int4)0, sums.lo);
        out[i] = before + sums - in[i];
        before += sums.s7;
    }
}
