/* A telescope as the kernels need it: planes across a beam and a magnetic field along x. */
#ifndef KILN_APPS_RECO_TELESCOPE_H
#define KILN_APPS_RECO_TELESCOPE_H

#include "apps/reco/settings.h"
#include "kernels-src/reco/records.h"

struct telescope {
    struct plane planes[MAX_PLANES];
    int32_t plane_count;
    double scatter;    /* the variance of the kink in each slope on each plane */
    double curvature;  /* the angle by which the field turns the slopes in 1 mm */
    double hit_weight; /* 1 / variance, for hits that come from clusters */
};

void telescope_init(struct telescope *telescope, const struct settings *settings);

/* Planes are added in order of x. */
void telescope_add(struct telescope *telescope, double x);

#endif
