/* gpu JSON: the calls of <kiln/algorithms.h> beside CUB, on the same buffers. */
#include "bench/report.h"

#include <cub/cub.cuh>
#include <functional>
#include <kiln/algorithms.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/tabulate.h>

constexpr int N = 1 << 28; /* 1 GiB of floats: many times any GPU's cache */
constexpr int TURNS = 9, RUNS = 3;

static kiln_device *device;
static kiln_stream *stream;
static cudaStream_t native; /* the same, for CUB and the events */

using Ours = std::function<kiln_status()>;
using Theirs = std::function<cudaError_t(void *scratch, size_t &bytes)>;

static void need(cudaError_t error)
{
    if (error != cudaSuccess)
        stop("%s", cudaGetErrorString(error));
}

template <class T> static T *buffer(size_t count)
{
    void *memory;
    MUST(kiln_malloc(device, count * sizeof(T), &memory));
    return (T *)memory;
}

static double microseconds(const std::function<void()> &work)
{
    static cudaEvent_t start, end;
    float milliseconds;
    if (!start)
        need(cudaEventCreate(&start)), need(cudaEventCreate(&end));
    work();
    need(cudaEventRecord(start, native));
    for (int i = 0; i < RUNS; i++)
        work();
    need(cudaEventRecord(end, native));
    need(cudaEventSynchronize(end));
    need(cudaEventElapsedTime(&milliseconds, start, end));
    MUST(kiln_stream_sync(stream));
    return milliseconds * 1e3 / RUNS;
}

/* `least` is the target for Kiln's speed over CUB's, or 0. CUB's scratch is allocated beforehand.
 */
static void race(const char *name, double least, const Ours &ours, const Theirs &theirs,
                 const std::function<bool()> &agree)
{
    size_t bytes = 0;
    double times[2][TURNS];
    need(theirs(nullptr, bytes));
    char *scratch = buffer<char>(bytes);
    for (int turn = 0; turn < TURNS; turn++) {
        times[0][turn] = microseconds([&] { MUST(ours()); });
        times[1][turn] = microseconds([&] { need(theirs(scratch, bytes)); });
    }
    MUST(kiln_free(device, scratch));
    if (!agree())
        report_wrong("Kiln", name);
    const spread kiln = spread_of(times[0], TURNS), cub = spread_of(times[1], TURNS);
    report_case("%s", name);
    report_figure("kiln", "Kiln", kiln);
    report_figure("cub", "CUB", cub);
    report_case_end();
    if (least > 0)
        report_target(cub.median / kiln.median, AT_LEAST, least, "%s, beside CUB", name);
}

struct Hash {
    __host__ __device__ uint32_t operator()(uint64_t x) const
    {
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9 + 1;
        x = (x ^ x >> 27) * 0x94d049bb133111eb;
        return x >> 32;
    }
};

struct Uniform {
    __host__ __device__ float operator()(uint64_t x) const
    {
        return (Hash()(x) >> 8) * 0x1p-24f;
    }
};

struct Product {
    const float *x, *y;
    __host__ __device__ float operator()(int i) const
    {
        return x[i] * y[i];
    }
};

static bool are_close(const float *a, const float *b)
{
    float values[2];
    need(cudaMemcpy(&values[0], a, sizeof *a, cudaMemcpyDeviceToHost));
    need(cudaMemcpy(&values[1], b, sizeof *b, cudaMemcpyDeviceToHost));
    return fabsf(values[0] / values[1] - 1) < 1e-4f;
}

static void race_floats(float *ours, float *theirs)
{
    float *x = buffer<float>(2 * (size_t)N), *y = x + N;
    thrust::tabulate(thrust::device, x, y + N, Uniform());
    const auto products =
        thrust::make_transform_iterator(thrust::counting_iterator<int>(0), Product{x, y});
    report_row("library-cub-sums", "sums on a GPU", "µs");
    race(
        "sum", 0.95, [=] { return kiln_sum(stream, KILN_SPAN(x, N), KILN_SPAN(ours, 1)); },
        [=](void *at, size_t &bytes) {
            return cub::DeviceReduce::Sum(at, bytes, x, theirs, N, native);
        },
        [=] { return are_close(ours, theirs); });
    race(
        "dot", 0.95,
        [=] { return kiln_dot(stream, KILN_SPAN(x, N), KILN_SPAN(y, N), KILN_SPAN(ours, 1)); },
        [=](void *at, size_t &bytes) {
            return cub::DeviceReduce::Sum(at, bytes, products, theirs, N, native);
        },
        [=] { return are_close(ours, theirs); });
    report_row("library-cub-scans", "scans on a GPU", "µs");
    race(
        "scan of floats", 0,
        [=] { return kiln_exclusive_scan(stream, KILN_SPAN(x, N), KILN_SPAN(ours, N)); },
        [=](void *at, size_t &bytes) {
            return cub::DeviceScan::ExclusiveSum(at, bytes, x, theirs, N, native);
        },
        [=] { return are_close(ours + N - 1, theirs + N - 1); });
    MUST(kiln_free(device, x));
}

static void race_integers(uint32_t *ours, uint32_t *theirs)
{
    uint32_t *in = buffer<uint32_t>(2 * (size_t)N), *values = in + N;
    thrust::tabulate(thrust::device, in, values + N, Hash());
    const kiln_span keys = KILN_SPAN(in, N), out = KILN_SPAN(ours, N);
    const auto agree = [=] { return thrust::equal(thrust::device, ours, ours + N, theirs); };
    race(
        "scan of integers", 0.95, [=] { return kiln_exclusive_scan(stream, keys, out); },
        [=](void *at, size_t &bytes) {
            return cub::DeviceScan::ExclusiveSum(at, bytes, in, theirs, N, native);
        },
        agree);
    report_row("library-cub-sorts", "sorts on a GPU", "µs");
    race(
        "sort of keys", 0.7, [=] { return kiln_sort(stream, keys, out, KILN_ASCENDING); },
        [=](void *at, size_t &bytes) {
            return cub::DeviceRadixSort::SortKeys(at, bytes, in, theirs, N, 0, 32, native);
        },
        agree);
    race(
        "sort of pairs", 0.7,
        [=] {
            return kiln_sort_pairs(stream, keys, KILN_SPAN(values, N), out, KILN_SPAN(ours + N, N),
                                   KILN_ASCENDING);
        },
        [=](void *at, size_t &bytes) {
            return cub::DeviceRadixSort::SortPairs(at, bytes, in, theirs, values, theirs + N, N, 0,
                                                   32, native);
        },
        [=] { return thrust::equal(thrust::device, ours, ours + 2 * (size_t)N, theirs); });
    MUST(kiln_free(device, in));
}

int main(int argc, char **argv)
{
    cudaDeviceProp gpu;
    if (argc != 2)
        stop("usage: %s JSON", argv[0]);
    MUST(kiln_device_open("cuda", nullptr, &device));
    MUST(kiln_stream_create(device, &stream));
    MUST(kiln_stream_native(stream, (void **)&native));
    need(cudaGetDeviceProperties(&gpu, 0));
    report_open(1, false);
    report_gpu(gpu.name);
    report_method("Library", "make bench-library-cuda",
                  "2^28 random 32-bit elements, timed by CUDA events: the median of 9 turns. CUB's "
                  "scratch is allocated beforehand.");
    uint32_t *ours = buffer<uint32_t>(2 * (size_t)N), *theirs = buffer<uint32_t>(2 * (size_t)N);
    race_floats((float *)ours, (float *)theirs);
    race_integers(ours, theirs);
    kiln_stream_destroy(stream);
    kiln_device_close(device);
    return report_close(argv[1]) ? EXIT_SUCCESS : EXIT_FAILURE;
}
