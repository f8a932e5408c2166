#include "common.h"

/* On a CPU, a private tally over a long run beats local atomics. */
kernel void histogram(IN(float, in), OUT(uint, tallies), OUT(long, counts))
{
    const double low = doubles[0], high = doubles[1];
    const size_t part = get_global_id(0);
    uint tally[ORDER] = {0};
    const long end = PART_START(part + 1);
    for (long i = PART_START(part); i < end; i++)
        if (in[i] >= low && in[i] < high)
            tally[min((int)((in[i] - low) * ORDER / (high - low)), ORDER - 1)]++;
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
