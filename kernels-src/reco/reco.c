/* The kernels of kiln-reco: pixels to clusters, clusters to tracks, and the track fit.
 *
 * Frames, events and tracks are each worked on by one thread, and results are packed by a scan, so
 * neither their bits nor their order depend on the grid. */
#include <kiln/kernel.h>

#include "records.h"

KILN_PARAMS(KILN_SCALAR(uint32_t, threshold, 1), KILN_SCALAR(uint32_t, min_size, 1),
            KILN_SCALAR(double, min_radius, 0), KILN_SCALAR(int32_t, plane_count, 1),
            KILN_TABLE(struct plane, planes, MAX_PLANES), KILN_SCALAR(double, pitch, 1),
            KILN_SCALAR(double, max_slope, 0), KILN_SCALAR(double, window, 0),
            KILN_SCALAR(int32_t, max_holes, 0), KILN_SCALAR(double, hit_weight, 1),
            KILN_SCALAR(double, scatter, 0), KILN_SCALAR(double, max_chi2, 0))

#include "cluster.h"
#include "follow.h"
#include "matrix.h"
#include "processors.h"

#include "kalman.h"

#include "fit.h"

#define OWN(processor) (&KILN_CONSTANT(struct processors)->processor)

/* Turns `count` sizes into offsets, in one block. If they do not fit, it leaves all empty, so the
 * kernels behind it have nothing to do until the job is retried. */
KILN_BOUNDS(sizes_scan, 256, 0, 1)
KILN_KERNEL(sizes_scan, KILN_INOUT(int32_t, first), KILN_VAL(int32_t, count),
            KILN_VAL(struct room, room))
{
    int32_t total = 0;
    for (int32_t start = 0; start < count; start += kiln_thread_count()) {
        const int32_t i = start + kiln_thread_id(), size = i < count ? first[i] : 0;
        const int32_t before = kiln_block_scan(size);
        if (i < count)
            first[i] = total + before;
        total += kiln_block_sum(size);
    }
    if (total > room.capacity) {
        KILN_ONCE
        {
            kiln_raise(RAISE_OVERFLOW, total, room.capacity, room.estimate);
        }
        KILN_FOR_THREADS(i, count)
            first[i] = 0;
        total = 0;
    }
    KILN_ONCE
    {
        first[count] = total;
    }
}

/* No two frames or events take the same branches, so on a GPU they gain nothing from sharing a
 * warp. Blocks of two threads follow tracks five times faster than blocks of 256. */
KILN_BOUNDS(clusters_find, 2, 32, 0)
KILN_BOUNDS(clusters_pack, 2, 32, 0)
KILN_BOUNDS(tracks_follow, 2, 32, 0)
KILN_BOUNDS(tracks_pack, 2, 32, 0)

KILN_KERNEL(clusters_find)
{
    const struct clusterer own = *OWN(clusterer);
    const struct cluster_cuts cuts = {KILN_PARAM(min_radius), KILN_PARAM(threshold),
                                      KILN_PARAM(min_size)};
    KILN_FOR(frame, own.frame_count) {
        const int32_t at = own.first_pixel[frame], count = own.first_pixel[frame + 1] - at;
        own.first_cluster[frame] = frame_cluster(own.pixels + at, count, &cuts, own.labels + at,
                                                 own.wide + at, own.found + at);
    }
}

KILN_KERNEL(clusters_pack)
{
    const struct clusterer own = *OWN(clusterer);
    KILN_FOR(frame, own.frame_count) {
        const struct cluster *from = own.found + own.first_pixel[frame];
        const int32_t end = own.first_cluster[frame + 1];
        for (int32_t to = own.first_cluster[frame]; to < end; to++)
            own.clusters[to] = *from++;
    }
}

static inline struct event_hits event_hits_of(kiln_context kiln, int64_t event)
{
    const struct event_hits hits = {
        KILN_PARAM(planes), OWN(clusterer)->first_cluster + event * KILN_PARAM(plane_count),
        OWN(follower)->points, OWN(follower)->links, KILN_PARAM(plane_count)};
    return hits;
}

KILN_KERNEL(tracks_follow)
{
    const struct follower own = *OWN(follower);
    const struct follow_cuts cuts = {KILN_PARAM(pitch), KILN_PARAM(max_slope), KILN_PARAM(window),
                                     KILN_PARAM(max_holes)};
    KILN_FOR(event, own.event_count) {
        const struct event_hits hits = event_hits_of(kiln, event);
        own.first_track[event] =
            event_follow(&hits, &cuts, OWN(clusterer)->clusters, own.starts + hits.first[0]);
    }
}

/* The last event also clears the lanes that are left over in the last tile. */
KILN_KERNEL(tracks_pack)
{
    const struct follower own = *OWN(follower);
    const struct fitter *fitter = OWN(fitter);
    KILN_FOR(event, own.event_count) {
        const struct event_hits hits = event_hits_of(kiln, event);
        const int32_t first = own.first_track[event], end = own.first_track[event + 1];
        const bool is_last = event == own.event_count - 1;
        const int32_t padded = is_last ? (end + TILE - 1) / TILE * TILE : end;
        for (int32_t track = first; track < padded; track++) {
            const int32_t start =
                track < end ? own.starts[hits.first[0] + track - first] : LINK_END;
            track_collect(&hits, start, KILN_PARAM(hit_weight),
                          fitter->hits + track / TILE * hits.plane_count, track % TILE);
        }
        if (is_last)
            *fitter->track_count = end;
    }
}

KILN_BOUNDS(tracks_fit, TILE, 0, 0)
KILN_KERNEL(tracks_fit, KILN_IN(int32_t, track_count), KILN_IN(struct hit_tile, hits),
            KILN_INOUT(struct kink_tile, kinks), KILN_OUT(struct state_tile, states),
            KILN_OUT(struct quality_tile, quality))
{
    KILN_SHARED struct running_tile running;
    const double max_chi2 = KILN_PARAM(max_chi2);
    KILN_FOR_BLOCKS(tile, (*track_count + TILE - 1) / TILE) {
        const int64_t at = tile * KILN_PARAM(plane_count);
#if KILN_ON_GPU
        struct kink_tile *own = kinks + at;
#else /* what is too large for a GPU's shared memory stays in a CPU's cache from tile to tile */
        KILN_SHARED struct kink_tile own[MAX_PLANES];
        (void)kinks;
#endif
        tile_filter(kiln, hits + at, own, &running);
        tile_smooth(kiln, hits + at, own, &running, states + at);
        KILN_FOR_THREADS(lane, TILE)
            quality_store(running.chi2[lane], (int32_t)running.hits[lane], max_chi2, &quality[tile],
                          lane);
    }
}
