/* The processors of the chain. Each has a copy on the host, and one in constant memory.
 *
 * An array named first_X has an element for each frame or event and one more, and says where each
 * one's X start. */
#ifndef KILN_RECO_PROCESSORS_H
#define KILN_RECO_PROCESSORS_H

/* Its values are the elements needed, the capacity and the estimate. */
enum { RAISE_OVERFLOW = 1 };

/* The size of an array that kernels fill: the host's estimate, a bound that no scale need pass, and
 * what it was given. */
struct room {
    int32_t estimate, bound, capacity;
};

struct clusterer {
    int32_t frame_count, pixel_count;
    int32_t *first_pixel;
    struct pixel *pixels;

    int32_t *labels;
    uint8_t *wide;
    struct cluster *found; /* a frame's start where its pixels do */

    struct room room;
    int32_t *first_cluster;
    struct cluster *clusters;
};

struct follower {
    int32_t event_count;
    int32_t *first_track;

    struct room room; /* the clusterer's */
    struct point *points;
    int32_t *links;
    int32_t *starts; /* an event's start where its hits do */
};

/* Track t is lane t % TILE of the tiles from t / TILE * planes on, and of quality[t / TILE]. */
struct fitter {
    struct room room; /* in tracks */
    int32_t *track_count;
    struct hit_tile *hits;
    struct kink_tile *kinks;
    struct state_tile *states;
    struct quality_tile *quality;
};

struct processors {
    struct clusterer clusterer;
    struct follower follower;
    struct fitter fitter;
};

#endif
