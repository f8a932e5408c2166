/* The demo's events: particles that scatter through equal planes, and the pixels that they fire. */
#ifndef KILN_APPS_RECO_SIMULATION_H
#define KILN_APPS_RECO_SIMULATION_H

#include "apps/reco/frames.h"
#include "apps/reco/telescope.h"

/* A particle as it leaves the first plane, and where it meets the last. */
struct particle {
    double first[STATE_SIZE];
    struct point last;
};

void simulation_telescope(struct telescope *telescope, const struct settings *settings);

/* Adds a frame for each plane, and fills settings->tracks particles. An event depends on the seed
 * and its number alone. */
bool simulation_event(const struct settings *settings, const struct telescope *telescope,
                      int64_t event, struct frames *frames, struct particle *particles);

#endif
