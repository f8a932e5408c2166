/* What the host and the reconstruction kernels exchange. Lengths are in mm; the beam runs along x.
 * The other headers in this folder need this one in front of them. */
#ifndef KILN_RECO_RECORDS_H
#define KILN_RECO_RECORDS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_PLANES = 64,
    TILE = 32 /* tracks that lie side by side: whole vectors on a CPU, a warp on a GPU */
};

/* A frame's pixels are distinct, and sorted by y and then by x. */
struct pixel {
    uint16_t x, y;
    uint32_t count;
};

/* A frame's clusters are in the order of their first pixels. */
struct cluster {
    uint64_t sum_x, sum_y, total;
    uint32_t size, peak;
    uint16_t xmin, xmax, ymin, ymax;
};

struct cluster_cuts {
    double min_radius;
    uint32_t threshold, min_size;
};

struct point {
    double y, z;
};

struct follow_cuts {
    double pitch, max_slope, window;
    int32_t max_holes;
};

/* A plane, and the helix that leads to it from the one before. The field turns the slopes by an
 * angle, given as `cosine` and `sine`; a slope moves the track `along` and `across` itself. */
struct plane {
    double x, cosine, sine, along, across;
};

/* TILE tracks on one plane. A weight is 1 / variance, and a track with no hit here is all zeros. */
struct hit_tile {
    double y[TILE], z[TILE], weight_y[TILE], weight_z[TILE];
};

enum { STATE_Y, STATE_Z, STATE_SLOPE_Y, STATE_SLOPE_Z, STATE_SIZE };

/* TILE tracks as they leave one plane. */
struct state_tile {
    double value[STATE_SIZE][TILE], error[STATE_SIZE][TILE];
};

struct quality_tile {
    double chi2[TILE];
    int32_t ndf[TILE], accepted[TILE];
};

/* What the fit's backward pass leaves on one plane for its forward pass. */
struct kink_tile {
    double row[9][TILE];
};

#endif
