/* At scale 1 most of these hold 6 to 9 MB. The scale multiplies the work, and but for the matrix
 * product and the n-body problem also the data. */
#include "bench/workloads.h"

#include <math.h>

#define MILLION (1 << 20)
#define WORK_GROUP 4096 /* PoCL's largest; with an element a work-item, large groups suit it */
#define MAX_PARTS 1024  /* the scratch that the library's reduction and scan ask for */
#define FLOAT_ERROR 1e-5
#define DOUBLE_ERROR 1e-13

#define LAUNCH(step, grid, ...) MUST(KILN_LAUNCH(on->stream, on->kernels[step], grid, __VA_ARGS__))
#define AT(i) (on->buffers[i])

static int64_t set_count(struct problem *problem, double count, int64_t multiple)
{
    return problem->values.count = MAX(1, llround(count / (double)multiple)) * multiple;
}

/* The sweep's small sizes are not for OpenCL, and need fill only the twins' vectors. */
static int64_t set_items(struct problem *problem, double scale)
{
    const double count = scale * (double)problem->workload->items;
    return set_count(problem, count, count > MILLION ? WORK_GROUP : 64);
}

static struct range line_of(int64_t items, size_t group)
{
    return (struct range){{(size_t)items}, {group}};
}

static void add_table(struct problem *problem, const char *name, int count)
{
    float *table = problem->values.floats;
    for (int i = 0; i < count; i++)
        table[i] = (float)(problem_random(problem) + 0.5) / (float)count;
    problem_add_param(problem, kiln_param_table(name, table, (size_t)count * sizeof *table));
}

static void prepare_triad(struct problem *problem, double scale)
{
    const int64_t n = set_items(problem, scale);
    problem->values.doubles[0] = 3;
    problem_add_doubles(problem, n);
    problem_add_doubles(problem, n);
    problem_add(problem, DOUBLE_OUTPUT, n, sizeof(double));
    problem->ranges[0] = line_of(n, WORK_GROUP);
}

static void launch_triad(const struct launcher *on, const struct values *values)
{
    LAUNCH(0, kiln_grid_items(values->count), AT(0), AT(1), AT(2), values->doubles[0],
           values->count);
}

static void prepare_convolution(struct problem *problem, double scale)
{
    const int width = problem->values.width = (int)lround(1024 * sqrt(MIN(scale, 1)));
    const int64_t rows = set_count(problem, scale * MILLION / width, 4);
    problem_add_param(problem, kiln_param_int("radius", problem->values.order = 2));
    problem_add_param(problem, kiln_param_int("width", width));
    add_table(problem, "taps", 25);
    problem_add_floats(problem, rows * width, 0, 1);
    problem_add(problem, FLOAT_OUTPUT, rows * width, sizeof(float));
    problem->ranges[0] = (struct range){{(size_t)width, (size_t)rows}, {(size_t)width, 4}};
}

static void launch_on_rows(const struct launcher *on, const struct values *values)
{
    LAUNCH(0, kiln_grid_auto(), AT(0), AT(1), values->count);
}

static void launch_on_tiles(const struct launcher *on, const struct values *values)
{
    enum { TILE = 16 };
    const kiln_dim3 blocks = {(uint32_t)(values->width + TILE - 1) / TILE,
                              (uint32_t)(values->count + TILE - 1) / TILE, 1};
    LAUNCH(0, kiln_grid_dims(blocks, (kiln_dim3){TILE, TILE, 1}, 0), AT(0), AT(1), values->count);
}

static void prepare_stencil(struct problem *problem, double scale)
{
    enum { RADIUS = 2, INSIDE = 128, WIDTH = INSIDE + 2 * RADIUS };
    const int64_t depth = set_count(problem, scale * 64, 8);
    problem_add_param(problem, kiln_param_int("radius", problem->values.order = RADIUS));
    problem_add_param(problem, kiln_param_int("width", problem->values.width = WIDTH));
    add_table(problem, "weights", RADIUS + 1);
    problem_add_floats(problem, depth * WIDTH * WIDTH, 0, 1);
    problem_add(problem, FLOAT_OUTPUT, depth * WIDTH * WIDTH, sizeof(float));
    problem->ranges[0] = (struct range){{INSIDE, INSIDE, (size_t)(depth - 2 * RADIUS)},
                                        {INSIDE, WORK_GROUP / INSIDE, 1}};
}

static int64_t prepare_map(struct problem *problem, double scale, float reach)
{
    const int64_t n = set_count(problem, scale * MILLION, WORK_GROUP);
    problem_add_floats(problem, n, -reach, reach);
    problem_add(problem, FLOAT_OUTPUT, n, sizeof(float));
    return n;
}

static void prepare_polynomial(struct problem *problem, double scale)
{
    problem_add_param(problem, kiln_param_int("degree", problem->values.order = 15));
    add_table(problem, "coefficients", 16);
    problem->ranges[0] = line_of(prepare_map(problem, scale, 1), WORK_GROUP);
}

static void prepare_explog(struct problem *problem, double scale)
{
    problem->ranges[0] = line_of(prepare_map(problem, scale, 4) / 16, WORK_GROUP / 16);
}

static void launch_map(const struct launcher *on, const struct values *values)
{
    LAUNCH(0, kiln_grid_items(values->count), AT(0), AT(1), values->count);
}

static void prepare_histogram(struct problem *problem, double scale)
{
    enum { BINS = 256 };
    struct values *values = &problem->values;
    problem_add_param(problem, kiln_param_int("bins", values->order = BINS));
    problem_add_param(problem, kiln_param_float("low", values->doubles[0] = 0));
    problem_add_param(problem, kiln_param_float("high", values->doubles[1] = 1));
    problem_add_floats(problem, set_count(problem, scale * 2 * MILLION, WORK_GROUP), 0, 1);
    problem_add(problem, SCRATCH, MAX_THREADS * BINS, sizeof(uint32_t));
    problem_add(problem, INTEGER_OUTPUT, BINS, sizeof(int64_t));
    problem->ranges[0] = line_of(OPENCL_PARTS, 1);
    problem->ranges[1] = line_of(BINS, BINS);
}

static void launch_histogram(const struct launcher *on, const struct values *values)
{
    MUST(kiln_zero(on->stream, AT(2), (size_t)values->order * sizeof(int64_t)));
    LAUNCH(0, kiln_grid_items(values->count), AT(0), AT(2), NULL, values->count);
}

/* Small integers, whose sum is exact in any order. */
static void prepare_reduce(struct problem *problem, double scale)
{
    const int64_t n = set_items(problem, scale);
    float *in = problem_add(problem, INPUT, n, sizeof *in);
    for (int64_t i = 0; i < n; i++)
        in[i] = (float)((int)(problem_random(problem) * 15) - 7);
    problem_add(problem, SCRATCH, MAX_PARTS, sizeof(float));
    problem_add(problem, FLOAT_OUTPUT, 1, sizeof(float));
    problem->ranges[0] = line_of(OPENCL_PARTS, 1);
    problem->ranges[1] = line_of(1, 1);
}

static void prepare_scan(struct problem *problem, double scale)
{
    const int64_t n = set_items(problem, scale);
    int32_t *in = problem_add(problem, INPUT, n, sizeof *in);
    for (int64_t i = 0; i < n; i++)
        in[i] = (int32_t)(problem_random(problem) * 16);
    problem_add(problem, SCRATCH, MAX_PARTS, sizeof(int32_t));
    problem_add(problem, INTEGER_OUTPUT, n, sizeof(int32_t));
    problem->ranges[0] = problem->ranges[1] = line_of(OPENCL_PARTS, 1);
}

static void launch_in_parts(const struct launcher *on, const struct values *values)
{
    LAUNCH(0, kiln_grid_auto(), AT(0), AT(1), values->count);
    LAUNCH(1, kiln_grid_auto(), AT(0), AT(1), AT(2), values->count);
}

/* Rows of 8 to 24 entries, in a band. `width` is the number of entries. */
static void prepare_spmv(struct problem *problem, double scale)
{
    enum { BAND = 4096 };
    const int64_t rows = set_count(problem, scale * 32768, WORK_GROUP);
    int32_t *offsets = problem_add(problem, INPUT, rows + 1, sizeof *offsets);
    for (int64_t row = 0; row < rows; row++)
        offsets[row + 1] = offsets[row] + 8 + (int32_t)(problem_random(problem) * 17);
    problem->values.width = offsets[rows];
    int32_t *indices = problem_add(problem, INPUT, offsets[rows], sizeof *indices);
    for (int64_t row = 0; row < rows; row++) {
        const int32_t length = offsets[row + 1] - offsets[row];
        for (int32_t k = 0; k < length; k++) {
            const int64_t reach = (int64_t)((k + problem_random(problem)) * BAND / length);
            indices[offsets[row] + k] = (int32_t)((row + reach) % rows);
        }
    }
    problem_add_doubles(problem, offsets[rows]);
    problem_add_doubles(problem, rows);
    problem_add(problem, DOUBLE_OUTPUT, rows, sizeof(double));
    problem->ranges[0] = line_of(rows, WORK_GROUP / 4);
}

static void launch_spmv(const struct launcher *on, const struct values *values)
{
    LAUNCH(0, kiln_grid_items(values->count), AT(0), AT(1), AT(2), AT(3), AT(4), values->count,
           values->count, values->width);
}

/* An odd multiple of 32: with a power of two, a column would fall into a few cache sets. */
static void prepare_matmul(struct problem *problem, double scale)
{
    const int side = problem->values.width = 32 * ((int)lround(15 * cbrt(scale)) | 1);
    problem_add_param(problem, kiln_param_int("side", side));
    problem_add_floats(problem, side * side, -1, 1);
    problem_add_floats(problem, side * side, -1, 1);
    problem_add(problem, FLOAT_OUTPUT, side * side, sizeof(float));
    problem->ranges[0] = (struct range){{(size_t)side / 4, (size_t)side / 32}, {8, 1}};
}

static void launch_matmul(const struct launcher *on, const struct values *values)
{
    (void)values;
    LAUNCH(0, kiln_grid_auto(), AT(0), AT(1), AT(2));
}

static void prepare_nbody(struct problem *problem, double scale)
{
    const int64_t n = set_count(problem, sqrt(scale) * 2048, 128);
    problem->values.floats[0] = 0.01F;
    problem_add_floats(problem, 4 * n, 0, 1);
    problem_add(problem, FLOAT_OUTPUT, 3 * n, sizeof(float));
    problem->ranges[0] = line_of(n / 16, 1);
}

static void launch_nbody(const struct launcher *on, const struct values *values)
{
    LAUNCH(0, kiln_grid_auto(), AT(0), AT(1), values->floats[0], values->count);
}

static void prepare_empty(struct problem *problem, double scale)
{
    problem->ranges[0] = line_of(set_count(problem, scale * 64, 1), 1);
}

static void launch_empty(const struct launcher *on, const struct values *values)
{
    MUST(kiln_launch(on->stream, on->kernels[0], kiln_grid_blocks(values->count), NULL, 0));
}

/* A sixteenth of the blocks cost 100 times what the others do, which is most of the work. They lie
 * in one run from `first` sixteenths on or, if that is negative, at random. */
static void prepare_uneven(struct problem *problem, double scale, double first)
{
    const int64_t n = set_count(problem, scale * 1024, 16);
    const int64_t start = llround(first * (double)n / 16);
    int32_t *steps = problem_add(problem, INPUT, n, sizeof *steps);
    for (int64_t i = 0; i < n; i++) {
        const bool costly =
            first < 0 ? problem_random(problem) < 1.0 / 16 : i >= start && i < start + n / 16;
        steps[i] = costly ? 50000 : 500;
    }
    problem_add(problem, INTEGER_OUTPUT, n, sizeof(uint32_t));
    problem->ranges[0] = line_of(n, 1);
}

static void prepare_costly_first(struct problem *problem, double scale)
{
    prepare_uneven(problem, scale, 0);
}

static void prepare_costly_inside(struct problem *problem, double scale)
{
    prepare_uneven(problem, scale, 6.6);
}

static void prepare_costly_last(struct problem *problem, double scale)
{
    prepare_uneven(problem, scale, 15);
}

static void prepare_costly_scattered(struct problem *problem, double scale)
{
    prepare_uneven(problem, scale, -1);
}

static void launch_uneven(const struct launcher *on, const struct values *values)
{
    LAUNCH(0, kiln_grid_blocks(values->count), AT(0), AT(1), values->count);
}

/* clang-format off */
#define OWN(name) #name, "bench/kernels/" #name ".c", {#name}

const struct workload
    triad_workload = {OWN(triad), DOUBLE_ERROR, false, prepare_triad, launch_triad, MILLION / 4},
    /* From its file, so that a cold start compiles: the library also holds a finished build. */
    convolution_workload = {"convolution", "kernels-src/convolution.c", {"convolve"}, FLOAT_ERROR,
                            false, prepare_convolution, launch_on_rows, 0},
    cuda_convolution_workload = {"convolution", "bench/kernels/images.cu", {"images::convolve"},
                                 FLOAT_ERROR, false, prepare_convolution, launch_on_tiles, 0},
    empty_workload = {OWN(empty), 0, false, prepare_empty, launch_empty, 0},
    reduce_workload = {"reduce", "reduce", {"sum_parts", "sum"}, 0, false,
                       prepare_reduce, launch_in_parts, 2 * MILLION},
    scan_workload = {"scan", "scan", {"scan_parts", "exclusive_scan"}, 0, false,
                     prepare_scan, launch_in_parts, MILLION},
    uneven_workloads[COSTLY_PLACES] = {
        {OWN(uneven), 0, false, prepare_costly_first, launch_uneven, 0},
        {OWN(uneven), 0, false, prepare_costly_inside, launch_uneven, 0},
        {OWN(uneven), 0, false, prepare_costly_last, launch_uneven, 0},
        {OWN(uneven), 0, false, prepare_costly_scattered, launch_uneven, 0}};

static const struct workload
    stencil = {OWN(stencil), FLOAT_ERROR, false, prepare_stencil, launch_on_rows, 0},
    polynomial = {OWN(polynomial), FLOAT_ERROR, false, prepare_polynomial, launch_map, 0},
    histogram = {"histogram", "histogram", {"histogram"}, 0, false,
                 prepare_histogram, launch_histogram, 0},
    spmv = {"spmv", "spmv", {"spmv"}, DOUBLE_ERROR, false, prepare_spmv, launch_spmv, 0},
    matmul = {OWN(matmul), FLOAT_ERROR, false, prepare_matmul, launch_matmul, 0},
    nbody = {OWN(nbody), FLOAT_ERROR, false, prepare_nbody, launch_nbody, 0},
    explog = {OWN(explog), FLOAT_ERROR, true, prepare_explog, launch_map, 0};

const struct workload *const workloads[] = {
    &triad_workload, &convolution_workload, &stencil, &polynomial, &histogram, &reduce_workload,
    &scan_workload, &spmv, &matmul, &nbody, &explog, &fit_workload, NULL};
/* clang-format on */
