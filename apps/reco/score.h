/* How well the fitted tracks of the demo match its particles. */
#ifndef KILN_APPS_RECO_SCORE_H
#define KILN_APPS_RECO_SCORE_H

#include "apps/reco/simulation.h"

struct score {
    int64_t events, particles, tracks, matched, ndf;
    double chi2;
    double pull_sum[STATE_SIZE], pull_squares[STATE_SIZE]; /* matched tracks, on the first plane */
    uint64_t checksum; /* of every bit of every track, in order, whether accepted or not */
};

/* An event's tracks are `first` to `end` - 1 of the tiles. A track matches a particle if it is
 * within one pixel of it on the first plane and on the last, and a particle is matched once. */
void score_event(struct score *score, const struct settings *settings,
                 const struct particle *particles, const struct state_tile *states,
                 const struct quality_tile *quality, int32_t first, int32_t end);

#endif
