/* The fit of one tile of tracks by one block. The planes are the outer loop and the tracks the
 * inner one, whose iterations are straight code on neighbouring addresses: a CPU vectorises them,
 * and a GPU coalesces them. A lane stays with its thread throughout, so no barrier is needed. */
#ifndef KILN_RECO_FIT_H
#define KILN_RECO_FIT_H

/* The tracks between one plane and the next. */
struct running_tile {
    struct kink_tile slopes;
    double position[5][TILE], chi2[TILE], hits[TILE];
};

INLINED void slopes_store(const struct gaussian *g, struct kink_tile *tile, int64_t lane)
{
    tile->row[0][lane] = g->t.y;
    tile->row[1][lane] = g->t.z;
    tile->row[2][lane] = g->pt.yy;
    tile->row[3][lane] = g->pt.yz;
    tile->row[4][lane] = g->pt.zy;
    tile->row[5][lane] = g->pt.zz;
    tile->row[6][lane] = g->tt.yy;
    tile->row[7][lane] = g->tt.yz;
    tile->row[8][lane] = g->tt.zz;
}

INLINED struct gaussian slopes_load(const struct kink_tile *tile, int64_t lane)
{
    struct gaussian g = information_none();
    g.t = vector_of(tile->row[0][lane], tile->row[1][lane]);
    g.pt =
        matrix_of(tile->row[2][lane], tile->row[3][lane], tile->row[4][lane], tile->row[5][lane]);
    g.tt =
        matrix_of(tile->row[6][lane], tile->row[7][lane], tile->row[7][lane], tile->row[8][lane]);
    return g;
}

INLINED void running_store(const struct gaussian *g, struct running_tile *tile, int64_t lane)
{
    slopes_store(g, &tile->slopes, lane);
    tile->position[0][lane] = g->p.y;
    tile->position[1][lane] = g->p.z;
    tile->position[2][lane] = g->pp.yy;
    tile->position[3][lane] = g->pp.yz;
    tile->position[4][lane] = g->pp.zz;
}

INLINED struct gaussian running_load(const struct running_tile *tile, int64_t lane)
{
    struct gaussian g = slopes_load(&tile->slopes, lane);
    g.p = vector_of(tile->position[0][lane], tile->position[1][lane]);
    g.pp = matrix_of(tile->position[2][lane], tile->position[3][lane], tile->position[3][lane],
                     tile->position[4][lane]);
    return g;
}

INLINED struct vector hit_position(const struct hit_tile *tile, int64_t lane)
{
    return vector_of(tile->y[lane], tile->z[lane]);
}

INLINED struct vector hit_weight(const struct hit_tile *tile, int64_t lane)
{
    return vector_of(tile->weight_y[lane], tile->weight_z[lane]);
}

/* Leaves the information from all planes but the first in `running`. */
INLINED void tile_filter(kiln_context kiln, const struct hit_tile *hits, struct kink_tile *kinks,
                         struct running_tile *running)
{
    const double scatter = KILN_PARAM(scatter);
    KILN_FOR_THREADS(lane, TILE) {
        const struct gaussian none = information_none();
        running_store(&none, running, lane);
    }
    for (int32_t k = KILN_PARAM(plane_count) - 1; k > 0; k--) {
        const struct plane plane = KILN_PARAM(planes)[k];
        KILN_FOR_THREADS(lane, TILE) {
            struct gaussian g = running_load(running, lane);
            slopes_store(&g, &kinks[k], lane);
            information_add_hit(&g, hit_position(&hits[k], lane), hit_weight(&hits[k], lane));
            information_step_back(&g, &plane, scatter);
            running_store(&g, running, lane);
        }
    }
}

INLINED void tile_smooth(kiln_context kiln, const struct hit_tile *hits,
                         const struct kink_tile *kinks, struct running_tile *running,
                         struct state_tile *states)
{
    const double scatter = KILN_PARAM(scatter);
    KILN_FOR_THREADS(lane, TILE) {
        struct gaussian g = running_load(running, lane);
        information_add_hit(&g, hit_position(hits, lane), hit_weight(hits, lane));
        information_solve(&g);
        running->chi2[lane] = estimate_chi2(&g, hit_position(hits, lane), hit_weight(hits, lane));
        running->hits[lane] = hits->weight_y[lane] > 0 ? 1.0 : 0.0;
        running_store(&g, running, lane);
        estimate_store(&g, states, lane);
    }
    for (int32_t k = 1; k < KILN_PARAM(plane_count); k++) {
        const struct plane plane = KILN_PARAM(planes)[k];
        KILN_FOR_THREADS(lane, TILE) {
            struct gaussian g = running_load(running, lane);
            const struct gaussian behind = slopes_load(&kinks[k], lane);
            estimate_transport(&g, &plane);
            running->chi2[lane] += estimate_kink(&g, &behind, scatter);
            running->chi2[lane] +=
                estimate_chi2(&g, hit_position(&hits[k], lane), hit_weight(&hits[k], lane));
            running->hits[lane] += hits[k].weight_y[lane] > 0 ? 1.0 : 0.0;
            running_store(&g, running, lane);
            estimate_store(&g, &states[k], lane);
        }
    }
}

#endif
