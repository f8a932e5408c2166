/* The track fit of kiln-reco, on tracks that cross ten planes in a magnetic field. */
#include "bench/workloads.h"
#include "kernels-src/reco/records.h"

#include <math.h>
#include <string.h>

#define PLANES 10
#define GAP 50.0        /* mm */
#define TURN 0.02       /* radians from a plane to the next */
#define RESOLUTION 0.02 /* mm */
#define HOLES 0.05
#define SCATTER 1e-7
#define MAX_CHI2 100.0
#define TRACKS_PER_WORK_ITEM 8

/* The twins find the planes first among the doubles, and the two constants behind them. */
static void set_values(struct problem *problem, const struct plane *step)
{
    struct plane planes[PLANES];
    for (int k = 0; k < PLANES; k++) {
        planes[k] = *step;
        planes[k].x = k * GAP;
    }
    double *doubles = memcpy(problem->values.doubles, planes, sizeof planes);
    double *behind = doubles + sizeof *step / sizeof(double) * PLANES;
    problem_add_param(problem, kiln_param_int("plane_count", problem->values.order = PLANES));
    problem_add_param(problem, kiln_param_table("planes", doubles, sizeof planes));
    problem_add_param(problem, kiln_param_float("scatter", behind[0] = SCATTER));
    problem_add_param(problem, kiln_param_float("max_chi2", behind[1] = MAX_CHI2));
}

static double noise(struct problem *problem, double reach)
{
    return (2 * problem_random(problem) - 1) * reach;
}

static void trace(struct problem *problem, const struct plane *step, struct hit_tile *hits,
                  int lane)
{
    double y = noise(problem, 10), z = noise(problem, 10);
    double slope_y = noise(problem, 0.05), slope_z = noise(problem, 0.05);
    for (int k = 0; k < PLANES; k++) {
        if (problem_random(problem) >= HOLES) {
            hits[k].y[lane] = y + noise(problem, sqrt(3) * RESOLUTION);
            hits[k].z[lane] = z + noise(problem, sqrt(3) * RESOLUTION);
            hits[k].weight_y[lane] = hits[k].weight_z[lane] = 1 / (RESOLUTION * RESOLUTION);
        }
        y += step->along * slope_y - step->across * slope_z;
        z += step->across * slope_y + step->along * slope_z;
        const double turned = step->cosine * slope_y - step->sine * slope_z;
        slope_z = step->sine * slope_y + step->cosine * slope_z;
        slope_y = turned;
    }
}

static void prepare(struct problem *problem, double scale)
{
    const struct plane step = {0, cos(TURN), sin(TURN), GAP * sin(TURN) / TURN,
                               GAP * (1 - cos(TURN)) / TURN};
    const int64_t tiles = llround(scale * 128), tracks = problem->values.count = tiles * TILE;
    set_values(problem, &step);
    *(int32_t *)problem_add(problem, INPUT, 1, sizeof(int32_t)) = (int32_t)tracks;
    struct hit_tile *hits = problem_add(problem, INPUT, tiles * PLANES, sizeof *hits);
    for (int64_t track = 0; track < tracks; track++)
        trace(problem, &step, hits + track / TILE * PLANES, (int)(track % TILE));
    problem_add(problem, SCRATCH, tiles * PLANES, sizeof(struct kink_tile));
    problem_add(problem, DOUBLE_OUTPUT, tiles * PLANES, sizeof(struct state_tile));
    problem_add(problem, DOUBLE_OUTPUT, tiles, sizeof(struct quality_tile));
    struct buffer *quality = &problem->buffers[problem->buffer_count - 1];
    quality->record_bytes = sizeof(struct quality_tile);
    quality->real_bytes = offsetof(struct quality_tile, ndf);
    problem->ranges[0] =
        (struct range){{(size_t)tracks / TRACKS_PER_WORK_ITEM}, {TILE / TRACKS_PER_WORK_ITEM}};
}

static void launch(const struct launcher *on, const struct values *values)
{
    MUST(KILN_LAUNCH(on->stream, on->kernels[0], kiln_grid_blocks(values->count / TILE),
                     on->buffers[0], on->buffers[1], on->buffers[2], on->buffers[3],
                     on->buffers[4]));
}

const struct workload fit_workload = {
    "fit", "kernels-src/reco/reco.c", {"tracks_fit"}, 1e-9, false, prepare, launch, 0};
