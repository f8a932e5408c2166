/* COUNT elements into ORDER bins from DOUBLE(0) to DOUBLE(1). Each thread has its own tally. A
 * tile's bins are found apart from the counting, as the library does, so that this vectorises. */
#include "twin.h"

enum { TILE = 1024 };

static inline void tally_part(const struct call *call, int64_t part, const float *restrict in,
                              uint32_t *restrict tallies)
{
    const double low = DOUBLE(0), high = DOUBLE(1);
    const int bins = ORDER;
    uint32_t *tally = tallies + part * bins;
    for (int bin = 0; bin < bins; bin++)
        tally[bin] = 0;
    const int64_t end = COUNT / TILE * (part + 1) / call->threads;
    for (int64_t tile = COUNT / TILE * part / call->threads; tile < end; tile++) {
        int32_t found[TILE];
        for (int i = 0; i < TILE; i++) {
            const double x = in[tile * TILE + i], bin = (x - low) * bins / (high - low);
            const double inside = bin < bins - 1 ? bin : bins - 1;
            found[i] = (int32_t)(((x >= low) & (x < high)) ? inside : -1);
        }
        for (int i = 0; i < TILE; i++)
            if (found[i] >= 0)
                tally[found[i]]++;
    }
}

LOOP(tally_parts, static, call->threads, tally_part(call, i, BUFFER(0), BUFFER(1)))

void twin_run(const struct call *call)
{
    const uint32_t *tallies = BUFFER(1);
    int64_t *counts = BUFFER(2);
    tally_parts(call);
    for (int bin = 0; bin < ORDER; bin++) {
        int64_t count = 0;
        for (int part = 0; part < call->threads; part++)
            count += tallies[part * ORDER + bin];
        counts[bin] = count;
    }
}
