/* What the kernel `report` of settings.c writes. */
#ifndef KILN_TESTS_SETTINGS_H
#define KILN_TESTS_SETTINGS_H

#include "shapes.h"

#define SETTING_REALS 5

struct report {
    double reals[SETTING_REALS], ratio_squared;
    int64_t big;
    uint64_t unsigned_big;
    struct count_and_mean sample;
    int16_t taps[6];
    int32_t tile, extent, tile_sum, colour, enabled, ratio_is_float, tier;
};

#endif
