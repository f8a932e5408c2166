#include "bench/reco/serial.h"

#include <math.h>

#include "kernels-src/reco/cluster.h"
#include "kernels-src/reco/follow.h"
#include "kernels-src/reco/matrix.h"

#include "kernels-src/reco/kalman.h"

static void track_fit(const struct telescope *telescope, const struct event_hits *event,
                      int32_t hit, double max_chi2, struct state_tile *states,
                      struct quality_tile *quality, int lane)
{
    const int32_t count = telescope->plane_count;
    struct vector position[MAX_PLANES], weight[MAX_PLANES];
    int32_t hits = 0;
    if (count < 1)
        return;
    for (int32_t k = 0; k < count; k++) {
        position[k] = weight[k] = vector_of(0, 0);
        if (hit != LINK_END && hit < event->first[k + 1]) {
            position[k] = vector_of(event->points[hit].y, event->points[hit].z);
            weight[k] = vector_of(telescope->hit_weight, telescope->hit_weight);
            hit = event->links[hit];
            hits++;
        }
    }

    struct gaussian g = information_none(), behind[MAX_PLANES];
    for (int32_t k = count - 1; k > 0; k--) {
        behind[k] = g;
        information_add_hit(&g, position[k], weight[k]);
        information_step_back(&g, &telescope->planes[k], telescope->scatter);
    }
    information_add_hit(&g, position[0], weight[0]);
    information_solve(&g);
    double chi2 = estimate_chi2(&g, position[0], weight[0]);
    estimate_store(&g, states, lane);
    for (int32_t k = 1; k < count; k++) {
        estimate_transport(&g, &telescope->planes[k]);
        chi2 += estimate_kink(&g, &behind[k], telescope->scatter);
        chi2 += estimate_chi2(&g, position[k], weight[k]);
        estimate_store(&g, &states[k], lane);
    }
    quality_store(chi2, hits, max_chi2, quality, lane);
}

bool serial_reconstruct(const struct settings *settings, const struct telescope *telescope,
                        const struct frames *frames, const struct fitted *out, int32_t capacity)
{
    static struct cluster clusters[SERIAL_EVENT_PIXELS];
    static struct point points[SERIAL_EVENT_PIXELS];
    static int32_t labels[SERIAL_EVENT_PIXELS], links[SERIAL_EVENT_PIXELS],
        starts[SERIAL_EVENT_PIXELS], first[MAX_PLANES + 1];
    static uint8_t wide[SERIAL_EVENT_PIXELS];
    const struct cluster_cuts cluster_cuts = {settings->min_radius, (uint32_t)settings->threshold,
                                              (uint32_t)settings->min_size};
    const struct follow_cuts follow_cuts = {settings->pitch, settings->max_slope, settings->window,
                                            (int32_t)settings->max_holes};
    const int32_t planes = telescope->plane_count;
    const struct event_hits event = {telescope->planes, first, points, links, planes};

    int32_t track = out->first_track[0] = 0;
    for (int32_t e = 0; e < frames->frame_count / planes; e++) {
        const int32_t *at = frames->first_pixel + e * planes;
        if (at[planes] - at[0] > SERIAL_EVENT_PIXELS)
            return false;
        for (int32_t k = 0; k < planes; k++)
            first[k + 1] =
                first[k] + frame_cluster(frames->pixels + at[k], at[k + 1] - at[k], &cluster_cuts,
                                         labels, wide, clusters + first[k]);
        const int32_t found = event_follow(&event, &follow_cuts, clusters, starts);
        if (track + found > capacity)
            return false;
        for (int32_t i = 0; i < found; i++, track++)
            track_fit(telescope, &event, starts[i], settings->max_chi2,
                      out->states + track / TILE * planes, &out->quality[track / TILE],
                      track % TILE);
        out->first_track[e + 1] = track;
    }
    return true;
}
