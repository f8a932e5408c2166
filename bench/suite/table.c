/* The sizes make a good run last about a millisecond, and keep its data in a last-level cache. */
#include "bench/suite/table.h"

#include "bench/suite/prepare.h"
#include "bench/suite/serial.h"

/* clang-format off */

/* With a tolerance of 0, a peer must give the expected values. Otherwise it has its own exp or
 * log, or adds in another order. */
#define KERNEL(name, tolerance) \
    {#name, "bench/suite/kernels/" #name ".c", {#name}, tolerance, .prepare = suite_prepare}

#define N {1, 0}
#define TIMES(factor) {factor, 0}
#define FIXED(count) {0, count}
#define WIDTH 1000 /* of images; like most widths, no multiple of a vector's */
#define IMAGE TIMES(WIDTH)

#define FIR(taps) \
    {KERNEL(fir, 0), 1000000, N, {{FLOATS, {1, (taps) - 1}, -1, 1}, {FLOAT_RESULTS, N}}, {N}, \
     {"length", taps}, {"taps", taps}}
#define POLYNOMIAL(degree) \
    {KERNEL(polynomial, 0), 1000000, N, {{FLOATS, N, -1, 1}, {FLOAT_RESULTS, N}}, {N}, \
     {"degree", degree}, {"coefficients", (degree) + 1}}
#define BLUR(radius, rows) \
    {KERNEL(blur, 0), rows, IMAGE, {{FLOATS, IMAGE, 0, 1}, {FLOAT_RESULTS, IMAGE}}, \
     {N, FIXED(WIDTH)}, {"radius", radius}, {"weights", (2 * (radius) + 1) * (2 * (radius) + 1)}}

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* kernel, n, grid, buffers, numbers, scalar, table */
const struct suite_case untuned_cases[] = {
    FIR(5),
    FIR(23),
    POLYNOMIAL(15),
    POLYNOMIAL(31),
    BLUR(1, 400),
    BLUR(3, 100),
    {KERNEL(sobel, 0), 1000, IMAGE, {{BYTES, IMAGE}, {BYTE_RESULTS, IMAGE}}, {N},
     {"width", WIDTH}},
    {KERNEL(grey, 0), 1000000, N, {{BYTES, TIMES(3)}, {BYTE_RESULTS, N}}, {N}},
    {KERNEL(median, 0), 500, IMAGE, {{FLOATS, IMAGE, 0, 1}, {FLOAT_RESULTS, IMAGE}},
     {N, FIXED(WIDTH)}},
    {KERNEL(rotation, 0), 500, IMAGE, {{FLOATS, IMAGE, 0, 1}, {FLOAT_RESULTS, IMAGE}},
     {N, FIXED(WIDTH)}},
    {KERNEL(mandelbrot, 0), 160, TIMES(300), {{INTEGER_RESULTS, TIMES(300)}}, {N, FIXED(300)},
     {"limit", 256}},
    {KERNEL(black_scholes, 1e-5), 200000, N,
     {{FLOATS, N, 5, 30}, {FLOATS, N, 1, 100}, {FLOATS, N, 0.25, 10}, {FLOAT_RESULTS, N},
      {FLOAT_RESULTS, N}}, {N}},
    {KERNEL(monte_carlo, 1e-4), 16000, N, {{FLOAT_RESULTS, N}}, {N, FIXED(12345)}, {"steps", 16}},
    {KERNEL(nbody, 0), 1500, N, {{FLOATS, TIMES(4), 0, 10}, {FLOAT_RESULTS, TIMES(3)}}, {N}},
    {KERNEL(particles, 0), 150000, N, {{FLOATS, TIMES(6), -1, 4}, {FLOAT_RESULTS, TIMES(6)}}, {N}},
    {KERNEL(lennard_jones, 0), 16000, N,
     {{FLOATS, N, 0, 4}, {FLOATS, N, 0, 4}, {FLOATS, N, 0, 4}, {INDICES, TIMES(32)},
      {FLOAT_RESULTS, N}}, {N}, {"listed", 32}},
    {KERNEL(kepler, 1e-12), 10000, N,
     {{DOUBLES, N, 0, 6.28}, {DOUBLES, N, 0, 0.8}, {DOUBLE_RESULTS, N}}, {N}},
    {KERNEL(stencil3d, 0), 100, TIMES(100 * 100),
     {{FLOATS, TIMES(100 * 100), 0, 1}, {FLOAT_RESULTS, TIMES(100 * 100)}},
     {N, FIXED(100), FIXED(100)}},
    {KERNEL(jacobi, 0), 500, IMAGE,
     {{DOUBLES, IMAGE, 0, 1}, {DOUBLES, IMAGE, -1, 1}, {DOUBLE_RESULTS, IMAGE}}, {N, FIXED(WIDTH)}},
    {KERNEL(matmul, 0), 240, TIMES(240),
     {{FLOATS, TIMES(240), -1, 1}, {FLOATS, FIXED(240 * 240), -1, 1}, {FLOAT_RESULTS, TIMES(240)}},
     {N, FIXED(240), FIXED(240)}},
    {KERNEL(matvec, 0), 2000, N,
     {{FLOATS, TIMES(500), -1, 1}, {FLOATS, FIXED(500), -1, 1}, {FLOAT_RESULTS, N}},
     {N, FIXED(500)}},
    {KERNEL(spmv, 0), 30000, N,
     {{ASCENDING, {1, 1}, 4, 29}, {INDICES, TIMES(28)}, {FLOATS, TIMES(28), -1, 1},
      {FLOATS, N, -1, 1}, {FLOAT_RESULTS, N}}, {N}},
    {KERNEL(search, 0), 50000, N,
     {{ASCENDING, FIXED(100000), 0, 21}, {INTEGERS, N, 0, 1000000}, {INTEGER_RESULTS, N}},
     {N, FIXED(100000)}},
    {KERNEL(probe, 0), 100000, N,
     {{HASH_TABLE, FIXED(1 << 16), 0, 32000}, {KEYS, N, 0, 64000}, {INTEGER_RESULTS, N}}, {N},
     {"bits", 16}},
    {KERNEL(minhash, 0), 400000, N, {{BYTES, TIMES(8)}, {BYTE_RESULTS, TIMES(8)}}, {N},
     {"hashes", 4}},
    {KERNEL(kmeans, 0), 30000, N,
     {{FLOATS, TIMES(8), 0, 1}, {FLOATS, FIXED(20 * 8), 0, 1}, {INTEGER_RESULTS, N}},
     {N, FIXED(20)}, {"dimensions", 8}},
    {KERNEL(swish, 1e-6), 1000000, N, {{FLOATS, N, -8, 8}, {FLOAT_RESULTS, N}}, {N}},
    {.n = 0}};

#define THREADS TIMES(BLOCK_THREADS) /* of n blocks */
#define SOLVED_BY(function, width) .solve = (function), .group_width = (width)

/* kernel, n, blocks, buffers, numbers */
const struct suite_case barrier_cases[] = {
    {KERNEL(tiled_matmul, 0), 16, TIMES(16),
     {{FLOATS, TIMES(16 * 256), -1, 1}, {FLOATS, FIXED(256 * 256), -1, 1},
      {FLOAT_RESULTS, TIMES(16 * 256)}}, {FIXED(256), FIXED(256)}, SOLVED_BY(serial_matmul, 16)},
    {KERNEL(transpose, 0), 40, TIMES(30),
     {{FLOATS, TIMES(32 * 960), -1, 1}, {FLOAT_RESULTS, TIMES(32 * 960)}}, {TIMES(32), FIXED(960)},
     SOLVED_BY(serial_transpose, 32)},
    {KERNEL(tiled_nbody, 0), 8, N,
     {{FLOATS, TIMES(4 * BLOCK_THREADS), 0, 10}, {FLOAT_RESULTS, TIMES(3 * BLOCK_THREADS)}},
     {THREADS}, SOLVED_BY(serial_nbody, BLOCK_THREADS)},
    {KERNEL(reduce, 1e-6), 4000, N, {{FLOATS, THREADS, 0, 1}, {FLOAT_RESULTS, N}},
     {{BLOCK_THREADS, -100}}, SOLVED_BY(serial_reduce, BLOCK_THREADS)},
    {KERNEL(scan, 0), 3000, N, {{INTEGERS, THREADS, 0, 1000}, {INTEGER_RESULTS, THREADS}},
     SOLVED_BY(serial_scan, BLOCK_THREADS)},
    {KERNEL(bitonic, 0), 400, N, {{INTEGERS, THREADS, 0, 1000000}, {INTEGER_RESULTS, THREADS}},
     SOLVED_BY(serial_sort, BLOCK_THREADS)},
    {KERNEL(moving_sum, 0), 4000, N, {{FLOATS, {BLOCK_THREADS, 14}, -1, 1}, {FLOAT_RESULTS, THREADS}},
     SOLVED_BY(serial_moving_sum, BLOCK_THREADS)},
    {KERNEL(histogram, 0), 100, N, {{BYTES, TIMES(8000)}, {INTEGER_RESULTS, THREADS}},
     {FIXED(8000)}, SOLVED_BY(serial_histogram, BLOCK_THREADS)},
    {KERNEL(softmax, 1e-5), 600, N, {{FLOATS, IMAGE, -4, 4}, {FLOAT_RESULTS, IMAGE}},
     {FIXED(WIDTH)}, SOLVED_BY(serial_softmax, BLOCK_THREADS)},
    {KERNEL(row_dot, 1e-5), 1000, N, {{FLOATS, IMAGE, 0, 1}, {FLOATS, IMAGE, 0, 1}, {FLOAT_RESULTS, N}},
     {FIXED(WIDTH)}, SOLVED_BY(serial_row_dot, BLOCK_THREADS)},
    {.n = 0}};

/* clang-format on */
