/* Track following in one event. A pair of hits seeds a straight line, which takes the nearest free
 * hit on each later plane. A hit serves one track. */
#ifndef KILN_RECO_FOLLOW_H
#define KILN_RECO_FOLLOW_H

/* A hit's link is the next hit of its track, or one of these. */
enum { LINK_END = -1, LINK_FREE = -2 };

/* Plane p holds the hits first[p] to first[p + 1] - 1. */
struct event_hits {
    const struct plane *planes;
    const int32_t *first;
    struct point *points;
    int32_t *links;
    int32_t plane_count;
};

struct candidate {
    double distance; /* the sum of the squared distances from the predictions */
    int32_t count, hits[MAX_PLANES];
};

/* A sensor's columns run along y and its rows along z, from the corner of pixel 0, 0. */
static inline void hits_place(const struct event_hits *event, const struct cluster *clusters,
                              double pitch)
{
    const int32_t end = event->first[event->plane_count];
    for (int32_t i = event->first[0]; i < end; i++) {
        const double scale = pitch / (double)clusters[i].size;
        event->points[i].y = (double)(int64_t)clusters[i].sum_x * scale + 0.5 * pitch;
        event->points[i].z = (double)(int64_t)clusters[i].sum_y * scale + 0.5 * pitch;
        event->links[i] = LINK_FREE;
    }
}

static inline double point_distance(const struct point *point, double y, double z)
{
    return (point->y - y) * (point->y - y) + (point->z - z) * (point->z - z);
}

/* Extends a seed on the planes `before` and `last`, until it has more than `holes` holes. */
static inline void candidate_extend(struct candidate *track, const struct event_hits *event,
                                    int32_t before, int32_t last, int32_t holes, double window)
{
    const struct plane *planes = event->planes;
    for (int32_t plane = last + 1; plane < event->plane_count && holes >= 0; plane++) {
        const struct point *a = &event->points[track->hits[track->count - 2]];
        const struct point *b = &event->points[track->hits[track->count - 1]];
        const double lever =
            (planes[plane].x - planes[last].x) / (planes[last].x - planes[before].x);
        const double y = b->y + (b->y - a->y) * lever, z = b->z + (b->z - a->z) * lever;
        const double reach = window * (double)(plane - last);
        double least = reach * reach;
        int32_t nearest = LINK_END;
        for (int32_t i = event->first[plane]; i < event->first[plane + 1]; i++) {
            const double distance = point_distance(&event->points[i], y, z);
            if (distance < least && event->links[i] == LINK_FREE) {
                least = distance;
                nearest = i;
            }
        }
        if (nearest == LINK_END) {
            holes--;
            continue;
        }
        track->hits[track->count++] = nearest;
        track->distance += least;
        before = last;
        last = plane;
    }
}

/* Links the longest, and then the straightest, track from `start` on plane a through plane b. */
static inline bool seed_follow(const struct event_hits *event, const struct follow_cuts *cuts,
                               int32_t start, int32_t a, int32_t b)
{
    const double reach = cuts->max_slope * (event->planes[b].x - event->planes[a].x);
    struct candidate both[2];
    struct candidate *best = &both[0], *trial = &both[1];
    best->count = 0;
    best->distance = 0;
    for (int32_t i = event->first[b]; i < event->first[b + 1]; i++) {
        const struct point *from = &event->points[start];
        if (point_distance(&event->points[i], from->y, from->z) > reach * reach ||
            event->links[i] != LINK_FREE)
            continue;
        trial->hits[0] = start;
        trial->hits[1] = i;
        trial->count = 2;
        trial->distance = 0;
        candidate_extend(trial, event, a, b, cuts->max_holes - (b - 1), cuts->window);
        if (trial->count > best->count ||
            (trial->count == best->count && trial->distance < best->distance)) {
            struct candidate *beaten = best;
            best = trial;
            trial = beaten;
        }
    }
    if (best->count < 3 || best->count < event->plane_count - cuts->max_holes)
        return false;
    for (int32_t i = 0; i < best->count; i++)
        event->links[best->hits[i]] = i + 1 < best->count ? best->hits[i + 1] : (int32_t)LINK_END;
    return true;
}

/* Returns the number of tracks, and puts the first hit of each in `starts`. */
static inline int32_t event_follow(const struct event_hits *event, const struct follow_cuts *cuts,
                                   const struct cluster *clusters, int32_t *starts)
{
    hits_place(event, clusters, cuts->pitch);
    int32_t found = 0;
    for (int32_t b = 1; b <= cuts->max_holes + 1 && b < event->plane_count; b++)
        for (int32_t a = 0; a < b; a++)
            for (int32_t i = event->first[a]; i < event->first[a + 1]; i++)
                if (event->links[i] == LINK_FREE && seed_follow(event, cuts, i, a, b))
                    starts[found++] = i;
    return found;
}

/* Writes the track that starts at `hit` into one lane of its tiles; LINK_END clears the lane. */
static inline void track_collect(const struct event_hits *event, int32_t hit, double weight,
                                 struct hit_tile *tiles, int64_t lane)
{
    for (int32_t plane = 0; plane < event->plane_count; plane++) {
        const bool here = hit != LINK_END && hit < event->first[plane + 1];
        tiles[plane].y[lane] = here ? event->points[hit].y : 0.0;
        tiles[plane].z[lane] = here ? event->points[hit].z : 0.0;
        tiles[plane].weight_y[lane] = tiles[plane].weight_z[lane] = here ? weight : 0.0;
        if (here)
            hit = event->links[hit];
    }
}

#endif
