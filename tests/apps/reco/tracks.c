#include "tests/apps/reco/run.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>

enum { EVENT, PLANE, X, STATE, ERROR = STATE + 4, CHI2 = ERROR + 4, NDF, COLUMNS };

/* ---- A reference: one dense least-squares fit of the first state and all the kinks ---- */

enum { PLANES = 6, UNKNOWNS = 2 * PLANES + 2, EVENTS = 70 };

static const double plane_x[PLANES] = {-10, 5, 45, 50, 120, 200};

struct event {
    double hit[PLANES][2], variance[PLANES][2]; /* a variance of 0 is a missing hit */
};

/* How the state that leaves each plane depends on each unknown. As complex numbers, slopes turn as
 * exp(i curvature x), and positions are their integral. */
static void model_fill(double model[PLANES][4][UNKNOWNS], double curvature)
{
    for (int k = 0; k < PLANES; k++)
        for (int u = 0; u < UNKNOWNS; u++) {
            const int from = u / 2 - 1;
            const double complex unit = u % 2 ? I : 1;
            double complex position = from < 0 ? unit : 0, slope = 0;
            if (from >= 0 && from <= k) {
                const double length = plane_x[k] - plane_x[from];
                slope = unit * cexp(I * curvature * length);
                position = curvature == 0 ? unit * length : (slope - unit) / (I * curvature);
            }
            const double state[4] = {creal(position), cimag(position), creal(slope), cimag(slope)};
            for (int i = 0; i < 4; i++)
                model[k][i][u] = state[i];
        }
}

/* Gauss-Jordan in place; a positive definite matrix needs no pivoting. */
static void invert(double a[UNKNOWNS][UNKNOWNS])
{
    for (int p = 0; p < UNKNOWNS; p++) {
        const double pivot = a[p][p];
        a[p][p] = 1;
        for (int j = 0; j < UNKNOWNS; j++)
            a[p][j] /= pivot;
        for (int i = 0; i < UNKNOWNS; i++) {
            const double factor = i == p ? 0 : a[i][p];
            a[i][p] = i == p ? a[i][p] : 0;
            for (int j = 0; j < UNKNOWNS; j++)
                a[i][j] -= factor * a[p][j];
        }
    }
}

static double dot(const double *a, const double *b)
{
    double sum = 0;
    for (int u = 0; u < UNKNOWNS; u++)
        sum += a[u] * b[u];
    return sum;
}

static void event_check(const struct event *event, double (*rows)[16], double curvature,
                        double angle)
{
    double model[PLANES][4][UNKNOWNS], matrix[UNKNOWNS][UNKNOWNS] = {0};
    double right[UNKNOWNS] = {0}, best[UNKNOWNS], chi2 = 0;
    int ndf = -4;
    model_fill(model, curvature);
    for (int u = 4; u < UNKNOWNS; u++)
        matrix[u][u] = 1 / (angle * angle);
    for (int k = 0; k < PLANES; k++)
        for (int i = 0; i < 2 && event->variance[k][i] > 0; i++, ndf++)
            for (int u = 0; u < UNKNOWNS; u++) {
                right[u] += model[k][i][u] * event->hit[k][i] / event->variance[k][i];
                for (int v = 0; v < UNKNOWNS; v++)
                    matrix[u][v] += model[k][i][u] * model[k][i][v] / event->variance[k][i];
            }
    invert(matrix);
    for (int u = 0; u < UNKNOWNS; u++) {
        best[u] = dot(matrix[u], right);
        chi2 += u < 4 ? 0 : pow(best[u] / angle, 2);
    }
    for (int k = 0; k < PLANES; k++)
        for (int i = 0; i < 4; i++) {
            double variance = 0;
            for (int u = 0; u < UNKNOWNS; u++)
                variance += model[k][i][u] * dot(matrix[u], model[k][i]);
            const double value = dot(model[k][i], best), error = sqrt(variance);
            ck_assert_double_eq_tol(rows[k][STATE + i], value, 1e-4 * error);
            ck_assert_double_eq_tol(rows[k][ERROR + i], error, 1e-5 * error);
            if (i < 2 && event->variance[k][i] > 0)
                chi2 += pow(event->hit[k][i] - value, 2) / event->variance[k][i];
        }
    ck_assert_double_eq_tol(rows[PLANES - 1][CHI2], chi2, 1e-5 * (1 + chi2));
    ck_assert_int_eq((int)rows[PLANES - 1][NDF], ndf);
}

static double uniform(uint64_t *seed)
{
    return (double)(test_random(seed) % 1000000) / 1e6;
}

/* Every pattern of missing planes occurs, and the planes' numbers run against x. */
START_TEST(the_smoother_gives_the_least_squares_track)
{
    const double field = (double[]){0, 8, -3}[_i];
    static struct event events[EVENTS];
    uint64_t seed = 3;
    FILE *file = fopen("hits", "we");
    for (int e = 0; e < EVENTS; e++) {
        const int pattern = __builtin_popcount((unsigned)e % 64) < 2 ? 63 : e;
        for (int k = PLANES - 1; k >= 0; k--) {
            if (!(pattern >> k & 1))
                continue;
            for (int i = 0; i < 2; i++) {
                events[e].hit[k][i] = 10 * i - 3 + 0.01 * plane_x[k] + 0.3 * uniform(&seed);
                events[e].variance[k][i] = 1e-3 + 1e-2 * uniform(&seed);
            }
            fprintf(file, "%d %d %g %.17g %.17g %.17g %.17g\n", e, 9 - k, plane_x[k],
                    events[e].hit[k][0], events[e].hit[k][1], events[e].variance[k][0],
                    events[e].variance[k][1]);
        }
    }
    fclose(file);
    const struct rows rows = rows_parse(
        OUTPUT(RECO("tracks", "hits", "--momentum=0.4", "--mass=0.3", "--charge=2", "--thickness=1",
                    "--radiation-length=100", "--batch=33", test_format("--field=%g", field))),
        COLUMNS);
    ck_assert_uint_eq(rows.count, EVENTS * PLANES);
    /* Highland's angle at a beta of 0.8. A positive charge turns from y towards -z about +x. */
    const double angle = 0.0136 / (0.8 * 0.4) * 2 * sqrt(0.01) * (1 + 0.038 * log(0.01 * 4 / 0.64));
    for (int e = 0; e < EVENTS; e++) {
        ck_assert_int_eq((int)rows.at[e * PLANES][EVENT], e);
        ck_assert_int_eq((int)rows.at[e * PLANES][PLANE], 9);
        event_check(&events[e], rows.at + e * PLANES, -0.299792458e-3 * 2 * field / 0.4, angle);
    }
}
END_TEST

/* y = 0, 1, 0 at unit errors has the line y = 1/3, and a chi2 of 2/3. */
START_TEST(without_material_the_fit_is_a_straight_line_and_can_be_cut)
{
    test_write("hits", "7 0 0 0 0\n7 1 1 1 2\n7 2 2 0 4\n");
    const struct rows rows = rows_parse(
        OUTPUT(RECO("tracks", "hits", "--thickness=0", "--resolution=1", "--max-chi2=0.34")),
        COLUMNS);
    const double expected[COLUMNS] = {
        7, 0, 0, 1 / 3.0, 0, 0, 2, sqrt(5 / 6.0), sqrt(5 / 6.0), sqrt(0.5), sqrt(0.5), 2 / 3.0, 2};
    ck_assert_uint_eq(rows.count, 3);
    for (int i = 0; i < COLUMNS; i++)
        ck_assert_double_eq_tol(rows.at[0][i], expected[i], 1e-6);
    const char *cut =
        OUTPUT(RECO("tracks", "hits", "--thickness=0", "--resolution=1", "--max-chi2=0.33"));
    ck_assert_uint_eq(rows_parse(cut, COLUMNS).count, 0);
}
END_TEST

START_TEST(an_event_of_one_hit_is_named_and_left_out)
{
    test_write("hits", "1 0 0 0 0\n2 0 0 0 0\n2 1 9 0 0\n3 1 9 0 0\n");
    const struct test_run run = RECO("tracks", "hits", "--resolution=1", "--batch=1");
    const struct rows rows = rows_parse(OUTPUT(run), COLUMNS);
    ck_assert_uint_eq(rows.count, 2);
    ck_assert_int_eq((int)rows.at[0][EVENT], 2);
    ASSERT_CONTAINS(run.err, "hits:1: event 1 is left out");
    ASSERT_CONTAINS(run.err, "hits:4: event 3 is left out");
}
END_TEST

static void pulls_check(struct rows fit, struct rows truth, size_t plane, int i)
{
    double sum = 0, squares = 0;
    for (size_t row = plane; row < fit.count; row += 9) {
        const double *is = truth.at[row];
        const double state[] = {is[3], is[4], is[6] / is[5], is[7] / is[5]};
        const double pull = (fit.at[row][STATE + i] - state[i]) / fit.at[row][ERROR + i];
        sum += pull;
        squares += pull * pull;
    }
    const double mean = sum / 500, width = sqrt(squares / 500 - mean * mean);
    ck_assert_msg(fabs(mean) < 0.15 && fabs(width - 1) < 0.15,
                  "plane %zu, component %d: mean %.3f, width %.3f", plane, i, mean, width);
}

START_TEST(telescope_pulls_are_standard_on_every_plane)
{
    const struct rows truth = rows_parse(test_read(data_path("telescope/truth.csv"), NULL), 8);
    ck_assert_uint_eq(truth.count, 4500);
    for (int field = 0; field <= 2; field += 2) {
        const struct rows fit =
            rows_parse(OUTPUT(RECO("tracks", data_path("telescope/measurements.csv"),
                                   test_format("--field=%d", field))),
                       COLUMNS);
        ck_assert_uint_eq(fit.count, truth.count);
        for (size_t plane = 0; plane < 9; plane++)
            for (int i = 0; i < 4; i++)
                pulls_check(fit, truth, plane, i);
    }
}
END_TEST

TEST_GROUP(tracks)
{
    tcase_add_loop_test(group, the_smoother_gives_the_least_squares_track, 0, 3);
    tcase_add_test(group, without_material_the_fit_is_a_straight_line_and_can_be_cut);
    tcase_add_test(group, an_event_of_one_hit_is_named_and_left_out);
    add_data_test(group, telescope_pulls_are_standard_on_every_plane);
}
