/* Every kind of parameter, and which tier reads them. */
#include "settings.h"
#include "verdict.h"

#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(bool, enabled, true), KILN_SCALAR(double, d0, 0.1),
            KILN_SCALAR(double, d1, -2), KILN_SCALAR(double, d2, 0), KILN_SCALAR(double, d3, 0),
            KILN_SCALAR(float, ratio, 0.1f), KILN_SCALAR(int64_t, big, INT64_MAX),
            KILN_SCALAR(uint64_t, unsigned_big, 7), KILN_SCALAR(enum colour, colour, GREEN),
            KILN_SCALAR(struct count_and_mean, sample, {2, 0.5}), KILN_SIZE(tile, 4, 32),
            KILN_TABLE(int16_t, taps, 6))

static int32_t sum_of_tile(kiln_context kiln)
{
    int32_t values[KILN_EXTENT(tile)];
    int32_t sum = 0;
    for (int i = 0; i < KILN_PARAM(tile); i++)
        values[i] = i + 1;
    for (int i = 0; i < KILN_PARAM(tile); i++)
        sum += values[i];
    return sum;
}

KILN_KERNEL(report, KILN_OUT(struct report, out))
{
    enum { EXTENT = KILN_EXTENT(tile) };
    const double reals[] = {KILN_PARAM(d0), KILN_PARAM(d1), KILN_PARAM(d2), KILN_PARAM(d3),
                            KILN_PARAM(ratio)};
    memcpy(out->reals, reals, sizeof reals);
    memcpy(out->taps, KILN_PARAM(taps), sizeof KILN_PARAM(taps));
    out->ratio_squared = KILN_PARAM(ratio) * KILN_PARAM(ratio);
    out->ratio_is_float = HAS_TYPE(KILN_PARAM(ratio), float);
    out->big = KILN_PARAM(big);
    out->unsigned_big = KILN_PARAM(unsigned_big);
    out->sample = KILN_PARAM(sample);
    out->colour = (int32_t)KILN_PARAM(colour);
    out->enabled = KILN_PARAM(enabled);
    out->tile = KILN_PARAM(tile);
    out->extent = EXTENT;
    out->tile_sum = sum_of_tile(kiln);
#if KILN_ON_TCC + KILN_ON_NATIVE + KILN_ON_GPU <= 1
    out->tier = KILN_ON_TCC + 2 * (KILN_ON_NATIVE + KILN_ON_GPU);
#endif
}
