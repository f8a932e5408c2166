/* The demo's chain as plain serial C, without Kiln. It does the kernels' arithmetic, one event and
 * one track at a time, so it must give the same bits. */
#ifndef KILN_BENCH_RECO_SERIAL_H
#define KILN_BENCH_RECO_SERIAL_H

#include "apps/reco/frames.h"
#include "apps/reco/telescope.h"

/* The results of a batch, laid out as the chain's are. */
struct fitted {
    int32_t *first_track;
    struct state_tile *states;
    struct quality_tile *quality;
};

enum { SERIAL_EVENT_PIXELS = 4096 };

/* False if an event has more pixels than that, or the batch more than `capacity` tracks. */
bool serial_reconstruct(const struct settings *settings, const struct telescope *telescope,
                        const struct frames *frames, const struct fitted *out, int32_t capacity);

#endif
