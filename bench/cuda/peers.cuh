/* The same algorithms as Kiln's kernels, written directly in CUDA. What Kiln bakes is a constant
 * here. Counts are multiples of a block's tile, so these check no edges that Kiln's do. */
#ifndef KILN_BENCH_CUDA_PEERS_CUH
#define KILN_BENCH_CUDA_PEERS_CUH

#include <cstdint>

namespace peer
{
constexpr int THREADS = 256, PARTS = 1024, EACH = 4;
constexpr unsigned ALL_LANES = ~0U;

__global__ void nothing(const float *, float *, int64_t)
{
}

/* These three take EACH elements a thread. */
__global__ void scale(const float *__restrict__ x, float *__restrict__ y)
{
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    for (int k = 0; k < EACH; k++)
        y[first + k * THREADS] = 2 * x[first + k * THREADS];
}

__global__ void zero(uint64_t *out)
{
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    for (int k = 0; k < EACH; k++)
        out[first + k * THREADS] = 0;
}

__global__ void sequence(int32_t *out, int32_t start, int32_t step)
{
    const size_t first = (size_t)blockIdx.x * THREADS * EACH + threadIdx.x;
    for (int k = 0; k < EACH; k++)
        out[first + k * THREADS] = start + (uint32_t)(first + k * THREADS) * step;
}

struct Sum {
    static constexpr float identity = 0;
    __device__ static float of(float a, float b) { return a + b; }
};
struct Min {
    static constexpr float identity = INFINITY;
    __device__ static float of(float a, float b) { return b < a ? b : a; }
};
struct Max {
    static constexpr float identity = -INFINITY;
    __device__ static float of(float a, float b) { return b > a ? b : a; }
};

/* Each block reduces `size` elements; it runs on the input, and then on the parts. */
template <class Op> __global__ void reduce(const float *__restrict__ in, float *out, int size)
{
    __shared__ float lanes[THREADS];
    in += (size_t)blockIdx.x * size;
    float value = Op::identity;
#pragma unroll 8
    for (int i = threadIdx.x; i < size; i += THREADS)
        value = Op::of(value, in[i]);
    lanes[threadIdx.x] = value;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            lanes[threadIdx.x] = Op::of(lanes[threadIdx.x], lanes[threadIdx.x + half]);
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = lanes[0];
}

/* Returns the sum of the earlier threads' values. */
__device__ inline int block_scan(int value, int &total)
{
    __shared__ int warps[THREADS / 32];
    int inclusive = value;
    for (int step = 1; step < 32; step *= 2) {
        const int other = __shfl_up_sync(ALL_LANES, inclusive, step);
        inclusive += threadIdx.x % 32 >= step ? other : 0;
    }
    __syncthreads();
    if (threadIdx.x % 32 == 31)
        warps[threadIdx.x / 32] = inclusive;
    __syncthreads();
    int before = inclusive - value;
    total = 0;
    for (int warp = 0; warp < THREADS / 32; warp++) {
        before += warp < threadIdx.x / 32 ? warps[warp] : 0;
        total += warps[warp];
    }
    return before;
}

template <class T, bool as_flags> __device__ int block_sum(const T *__restrict__ in, int size)
{
    int own = 0, total;
#pragma unroll 8
    for (int i = threadIdx.x; i < size; i += THREADS)
        own += as_flags ? in[i] != 0 : in[i];
    block_scan(own, total);
    return total;
}

template <class T, bool as_flags> __global__ void sum_parts(const T *in, int *parts, int size)
{
    const int total = block_sum<T, as_flags>(in + (size_t)blockIdx.x * size, size);
    if (threadIdx.x == 0)
        parts[blockIdx.x] = total;
}

/* A thread scans a run of a tile, which goes through shared memory both ways. */
template <bool inclusive>
__global__ void scan(const int *__restrict__ in, const int *parts, int *__restrict__ out, int size)
{
    constexpr int RUN = 16;
    __shared__ int tile[THREADS][RUN + 1];
    int base = block_sum<int, false>(parts, blockIdx.x);
    const size_t start = (size_t)blockIdx.x * size;
    for (size_t at = start; at < start + size; at += THREADS * RUN) {
        for (int k = 0, i = threadIdx.x; k < RUN; k++, i += THREADS)
            tile[i / RUN][i % RUN] = in[at + i];
        __syncthreads();
        int values[RUN], sum = 0, total;
        for (int k = 0; k < RUN; k++)
            sum += values[k] = tile[threadIdx.x][k];
        sum = base + block_scan(sum, total);
        base += total;
        for (int k = 0; k < RUN; sum += values[k++])
            tile[threadIdx.x][k] = inclusive ? sum + values[k] : sum;
        __syncthreads();
        for (int k = 0, i = threadIdx.x; k < RUN; k++, i += THREADS)
            out[at + i] = tile[i / RUN][i % RUN];
        __syncthreads();
    }
}

/* The threads list a tile's flagged elements, and then copy them side by side. */
__global__ void compact(const float *__restrict__ in, const uint8_t *__restrict__ flags,
                        const int *parts, float *__restrict__ out, int size)
{
    constexpr int SHARE = 8;
    __shared__ uint16_t sources[THREADS * SHARE];
    out += block_sum<int, false>(parts, blockIdx.x);
    const size_t start = (size_t)blockIdx.x * size;
    for (size_t at = start; at < start + size; at += THREADS * SHARE) {
        bool flagged[SHARE];
        int own = 0, kept;
        for (int k = 0; k < SHARE; k++)
            own += flagged[k] = flags[at + threadIdx.x * SHARE + k];
        int place = block_scan(own, kept);
        for (int k = 0; k < SHARE; k++)
            if (flagged[k])
                sources[place++] = threadIdx.x * SHARE + k;
        __syncthreads();
        for (int i = threadIdx.x; i < kept; i += THREADS)
            out[i] = in[at + sources[i]];
        out += kept;
    }
}

/* Of 0 <= x < 1, in doubles as Kiln's is. */
template <int BINS>
__global__ void histogram(const float *__restrict__ in, unsigned long long *counts, int size)
{
    __shared__ unsigned tally[BINS + 3];
    for (int i = threadIdx.x; i < BINS + 3; i += THREADS)
        tally[i] = 0;
    __syncthreads();
    in += (size_t)blockIdx.x * size;
#pragma unroll 4
    for (int i = threadIdx.x; i < size; i += THREADS) {
        const double x = in[i];
        const int bin = min((int)(x * BINS), BINS - 1);
        atomicAdd(&tally[x < 0 ? BINS : x >= 1 ? BINS + 1 : x != x ? BINS + 2 : bin], 1);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < BINS; i += THREADS)
        atomicAdd(&counts[i], tally[i]);
}

constexpr int SPAN = 5, STRIP = 4;
__host__ __device__ constexpr float tap(int i)
{
    return 0.01f * (i + 1);
}

/* A thread makes STRIP outputs, one below the other. */
template <int SIDE> __global__ void convolve(const float *__restrict__ src, float *__restrict__ dst)
{
    const int x = blockIdx.x * THREADS + threadIdx.x, y = blockIdx.y * STRIP;
    float sums[STRIP] = {};
    if (x + SPAN <= SIDE)
#pragma unroll
        for (int row = 0; row < SPAN + STRIP - 1; row++)
            for (int i = 0; i < SPAN; i++) {
                const float value = y + row < SIDE ? src[(y + row) * SIDE + x + i] : 0;
                for (int k = 0; k < STRIP; k++)
                    if (row >= k && row - k < SPAN)
                        sums[k] += value * tap((row - k) * SPAN + i);
            }
    for (int k = 0; k < STRIP; k++)
        dst[(y + k) * SIDE + x] = y + k + SPAN <= SIDE ? sums[k] : 0;
}

/* One row a thread, eight entries at a time. Unlike Kiln's, it trusts the offsets and indices. */
__global__ void spmv(const int *__restrict__ offsets, const int *__restrict__ indices,
                     const double *__restrict__ values, const double *__restrict__ x,
                     double *__restrict__ y)
{
    const int row = blockIdx.x * THREADS + threadIdx.x;
    double sum = 0;
    for (int at = offsets[row], end = offsets[row + 1]; at < end; at += 8) {
        double products[8];
        for (int i = 0; i < 8; i++)
            products[i] = at + i < end ? values[at + i] * x[indices[at + i]] : 0;
        for (int i = 0; i < 8; i++)
            sum += products[i];
    }
    y[row] = sum;
}

/* A tile of 64 by 64 a block, and 4 by 4 a thread. */
template <int SIDE>
__global__ void multiply(const float *__restrict__ a, const float *__restrict__ b,
                         float *__restrict__ c)
{
    __shared__ __align__(16) float left[16][68], right[16][64];
    const int top = blockIdx.y * 64, start = blockIdx.x * 64;
    const int y = threadIdx.x / 16 * 4, x = threadIdx.x % 16 * 4;
    float sums[4][4] = {};
    for (int at = 0; at < SIDE; at += 16) {
        for (int round = 0, i = threadIdx.x; round < 4; round++, i += THREADS) {
            left[i % 16][i / 16] = a[(top + i / 16) * SIDE + at + i % 16];
            right[i / 64][i % 64] = b[(at + i / 64) * SIDE + start + i % 64];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] = fmaf(left[k][y + i], right[k][x + j], sums[i][j]);
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(top + y + i) * SIDE + start + x + j] = sums[i][j];
}
} // namespace peer

#endif
