/* The steps of a Kalman filter and smoother for one track, with a position p and slopes t.
 *
 * The filter runs from the last plane to the first in information form, which needs no seed and
 * takes a missing hit as a weight of 0. The smoother then runs forward. Together they give the
 * least-squares track with a kink of variance `scatter` in each slope on each plane. */
#ifndef KILN_RECO_KALMAN_H
#define KILN_RECO_KALMAN_H

/* A Gaussian over the state. As an estimate it is the mean and the covariance; as information it is
 * the inverse covariance, and that times the mean. */
struct gaussian {
    struct vector p, t;
    struct matrix pp, pt, tt;
};

/* (1 + scatter tt)^-1: how much of a slope survives the kink, given the information behind it. */
INLINED struct matrix kink_damping(struct matrix tt, double scatter)
{
    return symmetric_invert(
        matrix_of(1.0 + scatter * tt.yy, scatter * tt.yz, 0.0, 1.0 + scatter * tt.zz));
}

INLINED struct matrix plane_turn(const struct plane *plane)
{
    return matrix_of(plane->cosine, -plane->sine, plane->sine, plane->cosine);
}

INLINED struct matrix plane_drift(const struct plane *plane)
{
    return matrix_of(plane->along, -plane->across, plane->across, plane->along);
}

INLINED struct gaussian information_none(void)
{
    const struct gaussian none = {{0, 0}, {0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}};
    return none;
}

INLINED void information_add_hit(struct gaussian *g, struct vector hit, struct vector weight)
{
    g->p = vector_add(g->p, vector_of(weight.y * hit.y, weight.z * hit.z));
    g->pp.yy += weight.y;
    g->pp.zz += weight.z;
}

/* From the state that leaves `plane` to the state that leaves the plane before it. */
INLINED void information_step_back(struct gaussian *g, const struct plane *plane, double scatter)
{
    const struct matrix damping = kink_damping(g->tt, scatter);
    const struct matrix pt = matrix_multiply(g->pt, damping), loss = matrix_scale(-scatter, pt);
    const struct matrix tt = symmetric_mirror(matrix_multiply(g->tt, damping));
    const struct vector t = matrix_apply(damping, g->t);
    g->pp = symmetric_mirror(matrix_add_product(g->pp, loss, matrix_transpose(g->pt)));
    g->p = vector_add(g->p, matrix_apply(loss, g->t));

    const struct matrix turn = plane_turn(plane), drift = plane_drift(plane);
    const struct matrix unturn = matrix_transpose(turn), undrift = matrix_transpose(drift);
    const struct matrix half =
        matrix_add_product(matrix_multiply(tt, turn), matrix_transpose(pt), drift);
    g->pt = matrix_add_product(matrix_multiply(pt, turn), g->pp, drift);
    g->tt = symmetric_mirror(matrix_add_product(matrix_multiply(unturn, half), undrift, g->pt));
    g->t = vector_add(matrix_apply(undrift, g->p), matrix_apply(unturn, t));
}

/* Turns information into an estimate, through the Schur complement of pp. */
INLINED void information_solve(struct gaussian *g)
{
    const struct matrix inverse = symmetric_invert(g->pp);
    const struct matrix lever = matrix_scale(-1.0, matrix_multiply(inverse, g->pt));
    const struct matrix unlever = matrix_transpose(lever);
    g->tt = symmetric_invert(matrix_add_product(g->tt, unlever, g->pt));
    g->pt = matrix_multiply(lever, g->tt);
    g->pp = symmetric_mirror(matrix_add_product(inverse, g->pt, unlever));
    g->t = matrix_apply(g->tt, vector_add(g->t, matrix_apply(unlever, g->p)));
    g->p = vector_add(matrix_apply(inverse, g->p), matrix_apply(lever, g->t));
}

/* From the state that leaves the plane before to the state that reaches `plane`. */
INLINED void estimate_transport(struct gaussian *g, const struct plane *plane)
{
    const struct matrix turn = plane_turn(plane), drift = plane_drift(plane);
    const struct matrix unturn = matrix_transpose(turn);
    const struct matrix half = matrix_add_product(g->pt, drift, g->tt);
    g->pp = matrix_add_product(g->pp, drift, matrix_transpose(g->pt));
    g->pp = symmetric_mirror(matrix_add_product(g->pp, half, matrix_transpose(drift)));
    g->pt = matrix_multiply(half, unturn);
    g->tt = symmetric_mirror(matrix_multiply(matrix_multiply(turn, g->tt), unturn));
    g->p = vector_add(g->p, matrix_apply(drift, g->t));
    g->t = matrix_apply(turn, g->t);
}

/* Applies the likeliest kink and returns its chi2. It reads t, pt and tt of `behind`, the filter's
 * information on the state that leaves this plane. */
INLINED double estimate_kink(struct gaussian *g, const struct gaussian *behind, double scatter)
{
    const struct matrix damping = kink_damping(behind->tt, scatter);
    const struct matrix tp = matrix_transpose(behind->pt);
    const struct vector expected =
        vector_add(matrix_apply(tp, g->p), matrix_apply(behind->tt, g->t));
    const struct vector pull = matrix_apply(damping, vector_subtract(behind->t, expected));
    g->t = vector_add(g->t, vector_of(scatter * pull.y, scatter * pull.z));

    const struct matrix noise = matrix_scale(scatter, damping);
    const struct matrix gain = matrix_multiply(matrix_scale(-1.0, noise), tp);
    const struct matrix ungain = matrix_transpose(gain);
    const struct matrix half =
        matrix_add_product(matrix_multiply(g->tt, damping), matrix_transpose(g->pt), ungain);
    g->pt = matrix_add_product(matrix_multiply(g->pt, damping), g->pp, ungain);
    g->tt = matrix_add_product(matrix_add_product(noise, gain, g->pt), damping, half);
    g->tt = symmetric_mirror(g->tt);
    return scatter * (pull.y * pull.y + pull.z * pull.z);
}

INLINED double estimate_chi2(const struct gaussian *g, struct vector hit, struct vector weight)
{
    const struct vector residual = vector_subtract(hit, g->p);
    return weight.y * residual.y * residual.y + weight.z * residual.z * residual.z;
}

INLINED void estimate_store(const struct gaussian *g, struct state_tile *tile, int64_t lane)
{
    tile->value[STATE_Y][lane] = g->p.y;
    tile->value[STATE_Z][lane] = g->p.z;
    tile->value[STATE_SLOPE_Y][lane] = g->t.y;
    tile->value[STATE_SLOPE_Z][lane] = g->t.z;
    tile->error[STATE_Y][lane] = sqrt(g->pp.yy);
    tile->error[STATE_Z][lane] = sqrt(g->pp.zz);
    tile->error[STATE_SLOPE_Y][lane] = sqrt(g->tt.yy);
    tile->error[STATE_SLOPE_Z][lane] = sqrt(g->tt.zz);
}

/* A `max_chi2` of 0 accepts all. A track of two hits has no freedom to be judged by. */
INLINED void quality_store(double chi2, int32_t hits, double max_chi2, struct quality_tile *tile,
                           int64_t lane)
{
    const int32_t ndf = 2 * hits - STATE_SIZE;
    tile->chi2[lane] = ndf > 0 ? chi2 : 0.0;
    tile->ndf[lane] = ndf;
    tile->accepted[lane] = (max_chi2 <= 0) | (ndf <= 0) | (chi2 <= max_chi2 * (double)ndf);
}

#endif
