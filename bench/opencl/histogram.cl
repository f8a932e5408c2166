#include "common.h"

/* On a CPU, a private tally over a long run beats local atomics. */
kernel void histogram(IN(float, in), OUT(uint, tallies), OUT(long, counts))
{
    const double low = doubles[0], high = doubles[1];
    const size_t part = get_global_id(0);
    uint tally[ORDER + 1] = {0}; /* the last is for what falls outside */
    const long end = PART_START(part + 1);
    for (long at = PART_START(part); at < end; at += 64) {
        int found[64];
        for (int i = 0; i < 8; i++) {
            const double8 x = convert_double8(vload8(i, in + at));
            const double8 bin = (x - low) * ORDER / (high - low);
            const double8 inside = select((double8)(ORDER - 1), bin, bin < ORDER - 1);
            vstore8(convert_int8(select((double8)ORDER, inside, (x >= low) & (x < high))), i, found);
        }
        for (int i = 0; i < 64; i++)
            tally[found[i]]++;
    }
    for (int bin = 0; bin < ORDER; bin++)
        tallies[part * ORDER + bin] = tally[bin];
}

kernel void finish(IN(float, in), IN(uint, tallies), OUT(long, counts))
{
    long count = 0;
    for (int part = 0; part < PARTS; part++)
        count += tallies[part * ORDER + get_global_id(0)];
    counts[get_global_id(0)] = count;
}
