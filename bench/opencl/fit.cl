#include "common.h"

/* PoCL does not vectorise across a loop, so a work-item fits 8 tracks in vectors: kiln-reco's own
 * steps, with double8 for double. The records have the layouts of its records.h. */
enum { TILE = 4, PLANE_DOUBLES = 5 };
enum { STATE_Y, STATE_Z, STATE_SLOPE_Y, STATE_SLOPE_Z, STATE_SIZE };
typedef int int32_t;
typedef long int64_t;

struct plane {
    double x, cosine, sine, along, across;
};

struct hit_tile {
    double8 y[TILE], z[TILE], weight_y[TILE], weight_z[TILE];
};

struct state_tile {
    double8 value[STATE_SIZE][TILE], error[STATE_SIZE][TILE];
};

struct quality {
    double8 chi2[TILE];
    int8 ndf[TILE], accepted[TILE];
};

/* Only so that quality_store(), which is not used here, compiles. */
struct quality_tile {
    double8 chi2[1];
    long8 ndf[1], accepted[1];
};

#define double double8
#define half half_product /* a type here, and a variable there */
#include "../../kernels-src/reco/matrix.h"

#include "../../kernels-src/reco/kalman.h"
#undef double

#define SCATTER doubles[ORDER * PLANE_DOUBLES]
#define MAX_CHI2 doubles[ORDER * PLANE_DOUBLES + 1]
#define POSITION(k) vector_of(hits[k].y[lane], hits[k].z[lane])
#define WEIGHT(k) vector_of(hits[k].weight_y[lane], hits[k].weight_z[lane])

INLINED struct plane plane_at(int k)
{
    constant double *at = doubles + k * PLANE_DOUBLES;
    const struct plane plane = {at[0], at[1], at[2], at[3], at[4]};
    return plane;
}

INLINED void store(const struct gaussian *g, global struct state_tile *tile, size_t lane)
{
    struct state_tile own;
    estimate_store(g, &own, 0);
#pragma unroll
    for (int i = 0; i < STATE_SIZE; i++) {
        tile->value[i][lane] = own.value[i][0];
        tile->error[i][lane] = own.error[i][0];
    }
}

kernel void fit(IN(int, track_count), IN(struct hit_tile, hits), OUT(double, unused_scratch),
                OUT(struct state_tile, states), OUT(struct quality, quality))
{
    const size_t tile = get_global_id(0) / TILE, lane = get_global_id(0) % TILE;
    hits += tile * ORDER;
    states += tile * ORDER;
    struct gaussian g = information_none(), behind[ORDER];
    for (int k = ORDER - 1; k > 0; k--) {
        const struct plane plane = plane_at(k);
        behind[k].t = g.t;
        behind[k].pt = g.pt;
        behind[k].tt = g.tt;
        information_add_hit(&g, POSITION(k), WEIGHT(k));
        information_step_back(&g, &plane, SCATTER);
    }
    information_add_hit(&g, POSITION(0), WEIGHT(0));
    information_solve(&g);
    double8 chi2 = estimate_chi2(&g, POSITION(0), WEIGHT(0));
    long8 count = -(WEIGHT(0).y > 0);
    store(&g, states, lane);
    for (int k = 1; k < ORDER; k++) {
        const struct plane plane = plane_at(k);
        estimate_transport(&g, &plane);
        chi2 += estimate_kink(&g, &behind[k], SCATTER);
        chi2 += estimate_chi2(&g, POSITION(k), WEIGHT(k));
        count -= WEIGHT(k).y > 0;
        store(&g, &states[k], lane);
    }
    const long8 ndf = 2 * count - (long)STATE_SIZE;
    quality[tile].chi2[lane] = select((double8)0, chi2, ndf > 0);
    quality[tile].ndf[lane] = convert_int8(ndf);
    quality[tile].accepted[lane] =
        -convert_int8((ndf <= 0) | (chi2 <= MAX_CHI2 * convert_double8(ndf)));
}
