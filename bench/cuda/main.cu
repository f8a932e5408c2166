/* bench-cuda RESULTS.json [WORD]: Kiln on a GPU beside hand-written CUDA, in one process and on the
 * same buffers. Each case's results must be equal bit for bit. WORD keeps to the cases whose name
 * holds it. */
#include "bench/cuda/peers.cuh"
#include "bench/report.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <cuda.h>
#include <functional>
#include <kiln.h>
#include <string>
#include <vector>

using peer::PARTS;
using peer::THREADS;
using Work = std::function<void()>;
using Params = std::vector<kiln_param>;

constexpr int64_t N = 1 << 28; /* 1 GiB of floats: many times any GPU's cache */
constexpr int PART = N / PARTS, SAMPLES = 9;

constexpr char METHOD[] =
    "Medians of 9 turns, by CUDA events, mostly on 2^28 elements. The hand-written kernels have "
    "the same algorithms, constants and bits, by `nvcc -O3 --fmad=false`.";

static kiln_device *device;
static kiln_stream *stream;
static cudaStream_t peer_stream;
static const char *filter = "";
static float *input, *ours, *theirs, *parts; /* `input` is uniform in [0, 1) */

/* `least` is the target for Kiln's speed over the rival's, or 0. Times are in microseconds. */
struct Result {
    std::string name, rival;
    double least;
    spread own, other;
};
static std::vector<Result> results;

#define NEED(call) need((call) == 0, #call)
static void need(bool ok, const char *call)
{
    if (ok)
        return;
    fprintf(stderr, "%s: %s; %s\n", call, kiln_last_error(),
            cudaGetErrorString(cudaGetLastError()));
    exit(1);
}

template <class T> static T *allocate(size_t count)
{
    void *memory;
    NEED(kiln_malloc(device, count * sizeof(T), &memory));
    return (T *)memory;
}

/* A null `library` is the benchmark's own file. */
static kiln_kernel *kernel_of(const char *library, const char *name, const Params &params = {},
                              const char *option = nullptr)
{
    const char *const options[] = {option, nullptr};
    kiln_program *program;
    kiln_kernel *kernel;
    NEED(library ? kiln_program_from_library(device, library, options, &program)
                 : kiln_program_from_file(device, "bench/cuda/kernels.c", nullptr, &program));
    NEED(kiln_specialize(program, name, params.data(), params.size(), &kernel));
    kiln_program_destroy(program);
    return kernel;
}

#define RUN(kernel, ...) NEED(KILN_LAUNCH(stream, kernel, kiln_grid_auto(), __VA_ARGS__))
#define RUN_OVER(items, kernel, ...)                                                               \
    NEED(KILN_LAUNCH(stream, kernel, kiln_grid_items(items), __VA_ARGS__))
#define PEER(kernel, blocks, ...) peer::kernel<<<blocks, THREADS, 0, peer_stream>>>(__VA_ARGS__)

__device__ static uint32_t hash(uint64_t x)
{
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9 + 1;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x >> 32;
}

template <class T, class F> __global__ static void fill_kernel(T *out, size_t n, F value_at)
{
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        out[i] = value_at(i);
}

template <class T, class F> static T *filled(size_t n, F value_at)
{
    T *out = allocate<T>(n);
    fill_kernel<<<PARTS, THREADS>>>(out, n, value_at);
    return out;
}

__global__ static void compare(const uint32_t *a, const uint32_t *b, size_t n, int *differ)
{
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        if (a[i] != b[i])
            *differ = 1;
}

static bool agree(const Work &kiln, const Work &other, size_t bytes, bool adds)
{
    int differ;
    NEED(cudaMemset(ours, adds ? 0 : 0xa5, bytes));
    NEED(cudaMemset(theirs, adds ? 0 : 0x5a, bytes));
    kiln();
    NEED(kiln_stream_sync(stream));
    other();
    NEED(cudaMemset(parts, 0, sizeof differ));
    compare<<<PARTS, THREADS>>>((uint32_t *)ours, (uint32_t *)theirs, bytes / 4, (int *)parts);
    NEED(cudaMemcpy(&differ, parts, sizeof differ, cudaMemcpyDeviceToHost));
    return !differ;
}

/* Both streams keep their order with the default one, so its events time either. */
static double gpu_seconds(const Work &work, int repeats)
{
    static cudaEvent_t start, end;
    if (!start)
        NEED(cudaEventCreate(&start) || cudaEventCreate(&end));
    float milliseconds;
    NEED(cudaEventRecord(start));
    for (int i = 0; i < repeats; i++)
        work();
    NEED(cudaEventRecord(end) || cudaEventSynchronize(end) ||
         cudaEventElapsedTime(&milliseconds, start, end));
    NEED(kiln_stream_sync(stream));
    return milliseconds / 1e3 / repeats;
}

/* The two take turns, and give seconds. */
static void race(const std::string &name, const char *rival, double least,
                 const std::function<double()> &kiln, const std::function<double()> &other)
{
    double times[2][SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        times[0][i] = 1e6 * kiln();
        times[1][i] = 1e6 * other();
    }
    results.push_back(
        {name, rival, least, spread_of(times[0], SAMPLES), spread_of(times[1], SAMPLES)});
}

static void report_beside(const char *rival, const char *key, const char *title)
{
    report_row(key, title, "µs");
    for (const Result &result : results) {
        if (result.rival != rival)
            continue;
        report_case("%s", result.name.c_str());
        report_figure("kiln", "Kiln", result.own);
        report_figure("rival", rival, result.other);
        report_case_end();
        if (result.least > 0)
            report_target(result.other.median / result.own.median, AT_LEAST, result.least,
                          "%s, speed over %s", result.name.c_str(), rival);
    }
}

/* The works leave `bytes` to compare in `ours` and `theirs`, which they add to if `adds`. */
static void row(const std::string &name, const char *rival, double least, size_t bytes,
                const Work &kiln, const Work &other, bool adds = false)
{
    if (!strstr(name.c_str(), filter))
        return;
    if (!agree(kiln, other, bytes, adds))
        report_wrong("Kiln", name.c_str());
    const int repeats = std::max(3, std::min(400, (int)(4e-3 / gpu_seconds(kiln, 2))));
    race(
        name, rival, least, [&] { return gpu_seconds(kiln, repeats); },
        [&] { return gpu_seconds(other, repeats); });
}

/* The same launch with `theirs` for `ours`, and its parameters read from memory. */
static void baking_row(const std::string &name, size_t bytes,
                       const std::function<void(float *)> &launch, bool adds = false)
{
    const Work unbaked = [&] {
        NEED(kiln_device_set(device, "bake=off"));
        launch(theirs);
        NEED(kiln_device_set(device, "bake=on"));
    };
    row(
        name, "bake=off", 0, bytes, [&] { launch(ours); }, unbaked, adds);
}

static void bench_streaming()
{
    kiln_kernel *scale = kernel_of(nullptr, "scale"), *zero = kernel_of("zero", "zero");
    kiln_kernel *sequence = kernel_of("sequence", "sequence");
    const int blocks = N / THREADS / peer::EACH;
    const Work run_scale = [&] { RUN_OVER(N, scale, input, ours, N); };
    row("scale", "CUDA", 0.95, 4 * N, run_scale, [&] { PEER(scale, blocks, input, theirs); });
    const Work copy = [&] {
        NEED(cudaMemcpyAsync(theirs, input, 4 * N, cudaMemcpyDeviceToDevice, peer_stream));
    };
    row("with items", "a copy", 0.85, 0, run_scale, copy);
    row(
        "without", "a copy", 0.85, 0, [&] { RUN(scale, input, ours, N); }, copy);
    row(
        "zero", "CUDA", 0.95, 4 * N, [&] { RUN_OVER(N / 2, zero, ours, 4 * N); },
        [&] { PEER(zero, blocks / 2, (uint64_t *)theirs); });
    row(
        "sequence", "CUDA", 0.95, 4 * N, [&] { RUN_OVER(N, sequence, ours, N, 5, 3); },
        [&] { PEER(sequence, blocks, (int32_t *)theirs, 5, 3); });
}

template <class Op> static void bench_reduction(const std::string &name)
{
    kiln_kernel *first = kernel_of("reduce", (name + "_parts").c_str());
    kiln_kernel *second = kernel_of("reduce", name.c_str());
    const Work kiln = [=] {
        RUN(first, input, parts, N);
        RUN(second, input, parts, ours, N);
    };
    row(name, "CUDA", 0.95, 4, kiln, [] {
        PEER(reduce<Op>, PARTS, input, parts, PART);
        PEER(reduce<Op>, 1, parts, theirs, PARTS);
    });
}

template <bool inclusive> static void bench_scan(const char *name, const int *in)
{
    kiln_kernel *first = kernel_of("scan", "scan_parts"), *second = kernel_of("scan", name);
    const Work kiln = [=] {
        RUN(first, in, parts, N);
        RUN(second, in, parts, ours, N);
    };
    row(name, "CUDA", 0.95, 4 * N, kiln, [=] {
        peer::sum_parts<int, false><<<PARTS, THREADS, 0, peer_stream>>>(in, (int *)parts, PART);
        PEER(scan<inclusive>, PARTS, in, (int *)parts, (int *)theirs, PART);
    });
}

static void bench_reductions_and_scans()
{
    bench_reduction<peer::Sum>("sum");
    bench_reduction<peer::Min>("min");
    bench_reduction<peer::Max>("max");
    const int *in = filled<int>(N, [] __device__(size_t i) { return hash(i) % 8; });
    bench_scan<false>("exclusive_scan", in);
    bench_scan<true>("inclusive_scan", in);
}

static void bench_compact()
{
    const uint8_t *flags = filled<uint8_t>(N, [] __device__(size_t i) { return hash(~i) % 2; });
    kiln_kernel *first = kernel_of("compact", "compact_parts");
    kiln_kernel *second = kernel_of("compact", "compact");
    int64_t *count = allocate<int64_t>(1), kept;
    const Work kiln = [&] {
        RUN(first, flags, parts, N);
        RUN(second, input, flags, parts, ours, count, N);
    };
    kiln();
    NEED(cudaMemcpy(&kept, count, sizeof kept, cudaMemcpyDeviceToHost));
    row("compact", "CUDA", 0.95, 4 * kept, kiln, [&] {
        peer::sum_parts<uint8_t, true>
            <<<PARTS, THREADS, 0, peer_stream>>>(flags, (int *)parts, PART);
        PEER(compact, PARTS, input, flags, (int *)parts, theirs, PART);
    });
}

static void bench_histogram()
{
    kiln_kernel *histogram = kernel_of("histogram", "histogram");
    const auto launch = [&](float *counts) { RUN(histogram, input, counts, nullptr, N); };
    row(
        "histogram", "CUDA", 0.95, 8 * 256, [&] { launch(ours); },
        [&] { PEER(histogram<256>, PARTS, input, (unsigned long long *)theirs, PART); }, true);
    baking_row("histogram", 8 * 256, launch, true);
}

template <int SIDE> static void bench_convolution()
{
    float taps[peer::SPAN * peer::SPAN];
    for (int i = 0; i < peer::SPAN * peer::SPAN; i++)
        taps[i] = peer::tap(i);
    kiln_kernel *convolve =
        kernel_of("convolution", "convolve",
                  {kiln_param_int("radius", peer::SPAN / 2), kiln_param_int("width", SIDE),
                   kiln_param_table("taps", taps, sizeof taps)});
    const std::string name = "convolve, " + std::to_string(SIDE);
    const auto launch = [&](float *dst) { RUN_OVER(SIDE * SIDE, convolve, input, dst, SIDE); };
    row(
        name, "CUDA", 0.95, 4 * SIDE * SIDE, [&] { launch(ours); },
        [&] { PEER(convolve<SIDE>, dim3(SIDE / THREADS, SIDE / peer::STRIP), input, theirs); });
    baking_row(name, 4 * SIDE * SIDE, launch);
}

/* Each row has 7 entries, within 512 columns of the diagonal. */
static void bench_spmv()
{
    constexpr int ROWS = 1 << 23, ENTRIES = 7 * ROWS;
    const auto real = [] __device__(size_t i) { return hash(i) * 0x1p-32; };
    const int *offsets = filled<int>(ROWS + 1, [] __device__(size_t i) { return 7 * i; });
    const int *indices =
        filled<int>(ENTRIES, [] __device__(size_t i) { return (i / 7 + hash(i) % 512) % ROWS; });
    const double *values = filled<double>(ENTRIES, real), *x = filled<double>(ROWS, real);
    kiln_kernel *spmv = kernel_of("spmv", "spmv");
    row(
        "spmv", "CUDA", 0.95, 8 * ROWS,
        [&] { RUN_OVER(ROWS, spmv, offsets, indices, values, x, ours, ROWS, ROWS, ENTRIES); },
        [&] { PEER(spmv, ROWS / THREADS, offsets, indices, values, x, (double *)theirs); });
}

static void bench_product()
{
    constexpr int SIDE = 4096;
    kiln_kernel *multiply = kernel_of(nullptr, "multiply", {kiln_param_int("side", SIDE)});
    const float *a = input, *b = input + SIDE * SIDE;
    const auto launch = [&](float *c) { RUN(multiply, a, b, c); };
    row(
        "matmul, 4096", "CUDA", 0.95, 4 * SIDE * SIDE, [&] { launch(ours); },
        [&] { PEER(multiply<SIDE>, dim3(SIDE / 64, SIDE / 64), a, b, theirs); });
    baking_row("matmul, 4096", 4 * SIDE * SIDE, launch);
}

/* The host's time for each of `count` launches: to queue them, or until they have run. */
static double host_seconds(const Work &launch, int count, bool until_done)
{
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; i++)
        launch();
    if (until_done)
        NEED(cudaDeviceSynchronize());
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    NEED(cudaDeviceSynchronize());
    NEED(kiln_stream_sync(stream));
    return time.count() / count;
}

static void bench_launches()
{
    kiln_kernel *nothing = kernel_of(nullptr, "nothing");
    cudaFunction_t function;
    int64_t n = N;
    void *arguments[] = {&input, &ours, &n};
    NEED(cudaGetFuncBySymbol(&function, (void *)peer::nothing));
    const Work kiln = [&] {
        NEED(KILN_LAUNCH(stream, nothing, kiln_grid_blocks(1), input, ours, n));
    };
    const Work bare = [&] {
        NEED(cuLaunchKernel(function, 1, 1, 1, THREADS, 1, 1, 0, peer_stream, arguments, nullptr));
    };
    for (const bool until_done : {false, true}) {
        const char *name = until_done ? "run" : "queued";
        const int count = until_done ? 20000 : 500;
        if (strstr(name, filter))
            race(
                name, "cuLaunchKernel", 1 / 1.15,
                [&] { return host_seconds(kiln, count, until_done); },
                [&] { return host_seconds(bare, count, until_done); });
    }
}

int main(int argc, char **argv)
{
    cudaDeviceProp properties;
    if (argc < 2 || argc > 3)
        stop("usage: bench-cuda RESULTS.json [WORD]");
    filter = argc > 2 ? argv[2] : "";
    NEED(kiln_device_open("cuda", nullptr, &device));
    NEED(kiln_stream_create(device, &stream));
    NEED(cudaStreamCreate(&peer_stream) || cudaGetDeviceProperties(&properties, 0));
    input = filled<float>(N, [] __device__(size_t i) { return (hash(i) >> 8) * 0x1p-24f; });
    ours = allocate<float>(N);
    theirs = allocate<float>(N);
    parts = allocate<float>(2 * PARTS);
    report_open(usable_threads(), false);
    report_gpu(properties.name);
    report_method("On a GPU", "make bench-cuda", METHOD);
    bench_streaming();
    bench_reductions_and_scans();
    bench_compact();
    bench_histogram();
    bench_convolution<1024>();
    bench_convolution<8192>();
    bench_spmv();
    bench_product();
    bench_launches();
    report_beside("CUDA", "gpu-kernels", "Kernels");
    report_beside("a copy", "gpu-copy", "Scaling 1 GiB");
    report_beside("bake=off", "gpu-baking", "Baked parameters");
    report_beside("cuLaunchKernel", "gpu-launch", "A launch");
    return !report_close(argv[1]);
}
