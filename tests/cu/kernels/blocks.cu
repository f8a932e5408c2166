// Grids, memory and atomics. Each kernel runs on 3 x 2 x 2 blocks of 8 x 4 x 3 threads, with 768 bytes
// of dynamic shared memory. `one` is 1.
#include <assert.h>
#include <cuda/pipeline>
#include <cuda_runtime.h>
#include <iostream>

enum { THREADS = 96, BLOCKS = 12 };

__device__ unsigned rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__device__ unsigned block() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }

// True for all threads of the block that ends last, which then sees what the others wrote.
__device__ bool is_last(unsigned *count)
{
    __shared__ bool last;
    __threadfence();
    __syncthreads();
    if (rank() == 0)
        last = atomicInc(count, BLOCKS - 1) == BLOCKS - 1;
    __syncthreads();
    return last;
}

__device__ unsigned visits[BLOCKS * THREADS], visitors;

extern "C" __global__ void __launch_bounds__(THREADS) places(int one)
{
    const dim3 size = blockDim;
    const uint3 own = threadIdx;
    assert(size.x == 8 && size.y == 4 && size.z == 3 && warpSize == 32);
    assert(gridDim.x == 3 && gridDim.y == 2 && gridDim.z == 2);
    assert(own.x < 8 && own.y < 4 && own.z < 3 && blockIdx.x < 3 && blockIdx.y < 2);
    assert(threadIdx.x - 9 > 0); // it is unsigned
    atomicAdd(&visits[block() * THREADS + rank()], one);
    if (is_last(&visitors))
        for (int i = rank(); i < BLOCKS * THREADS; i += THREADS)
            assert(atomicExch(&visits[i], 0) == 1);
}

__shared__ int of_file[THREADS];
template <class T> __device__ T *own_tile() { __shared__ T tile[THREADS]; return tile; }
struct Dynamic { __device__ operator int *() { extern __shared__ int words[]; return words; } };

__global__ void shared_memory(int one)
{
    extern __shared__ double reals[];
    __shared__ float grid[4][8];
    const int t = rank(), other = THREADS - 1 - t;
    of_file[t] = t * one;
    own_tile<int>()[t] = 2 * t;
    own_tile<float>()[t] = 3 * t;
    reals[t] = __hiloint2double(t, block());
    if (threadIdx.z == 1)
        grid[threadIdx.y][threadIdx.x] = t;
    __syncthreads();
    const int *words = Dynamic();
    assert(of_file[other] == other && own_tile<int>()[other] == 2 * other && own_tile<float>()[other] == 3 * other);
    assert(words[2 * other] == block() && words[2 * other + 1] == other && grid[3][threadIdx.x] == 56 + threadIdx.x);
}

__global__ void barriers(int one)
{
    const int t = rank();
    assert(__syncthreads_count(t % 3 == 0) == 32 && __syncthreads_or(t == 95 * one) && !__syncthreads_or(t < 0));
    assert(__syncthreads_and(one) && !__syncthreads_and(t != 40));
    __shared__ int sums[THREADS];
    sums[t] = one;
    for (int by = 1; by < THREADS; by *= 2) {
        __syncthreads();
        const int before = t >= by ? sums[t - by] : 0;
        __syncthreads();
        sums[t] += before;
    }
    if (t >= 64)
        return; // those that have returned are not waited for
    __syncthreads();
    assert(sums[63 - t] == 64 - t);
}

struct Totals {
    int sum, least, most, swaps;
    unsigned ors, ands, xors, down;
    unsigned long long wide;
    long long widest;
    float real;
    double precise;
    unsigned short narrow[2];
};

__device__ void contribute(Totals *to, int t)
{
    atomicAdd(&to->sum, 3);
    atomicSub(&to->sum, 1);
    atomicMin(&to->least, -t);
    atomicMax(&to->most, t);
    atomicOr(&to->ors, 1u << t % 20);
    atomicAnd(&to->ands, ~(1u << t % 8));
    atomicXor(&to->xors, t + 1);
    atomicDec(&to->down, 6);
    atomicAdd(&to->wide, 1ULL << 33);
    atomicMax(&to->widest, (long long)t << 40);
    atomicAdd(&to->real, 0.5f);
    atomicAdd_block(&to->precise, 0.0);
    atomicAdd(&to->precise, 0.25);
    for (int seen = 0, old; (old = atomicCAS(&to->swaps, seen, seen + 1)) != seen;)
        seen = old;
}

__device__ void check(const volatile Totals &got, int n)
{
    assert(got.sum == 2 * n && got.least == 1 - n && got.most == n - 1 && got.swaps == n);
    assert(got.ors == 0xfffff && got.ands == 0xf00 && got.xors == n && got.down == (7 - n % 7) % 7);
    assert(got.wide == (unsigned long long)n << 33 && got.widest == (n - 1LL) << 40 && got.real == n / 2);
}

__device__ Totals totals = {0, 0, 0, 0, 0, 0xfff};
__device__ unsigned contributors;

__global__ void atomics(int one)
{
    __shared__ Totals own;
    if (rank() == 0)
        own = {0, 0, 0, 0, 0, 0xfff};
    __syncthreads();
    contribute(&own, rank());
    contribute(&totals, block() * THREADS + rank());
    if (rank() < 2)
        assert(atomicCAS(&own.narrow[rank()], (unsigned short)0, (unsigned short)(7 * one + rank())) == 0);
    __syncthreads();
    check(own, THREADS);
    assert(own.precise == 24 && own.narrow[0] == 7 && own.narrow[1] == 8);
    if (is_last(&contributors))
        check(totals, BLOCKS * THREADS);
}

__device__ int lock, guarded;
__device__ unsigned lockers;

__global__ void locks(int one)
{
    if (rank() % 32 == 0) {
        while (atomicCAS(&lock, 0, 1) != 0) {}
        __threadfence();
        *(volatile int *)&guarded += one;
        __threadfence();
        atomicExch(&lock, 0);
    }
    __shared__ int own_lock;
    __shared__ volatile int own_count;
    if (rank() == 0)
        own_lock = own_count = 0;
    __syncthreads();
    for (bool is_done = false; !is_done;) {
        if (atomicCAS(&own_lock, 0, 1) == 0) {
            own_count += one;
            __threadfence_block();
            is_done = atomicExch(&own_lock, 0);
        }
    }
    __syncthreads();
    assert(own_count == THREADS);
    if (is_last(&lockers))
        assert(*(volatile int *)&guarded == 3 * BLOCKS);
}

struct Point { int x; float y; };
__constant__ float weights[2][3] = {{1, 2, 3}, {4, 5, 6}};
__constant__ Point origin = {7, 0.5f};
__device__ const char greeting[] = "hello";
static __device__ int primes[] = {2, 3, 5};
__device__ int squared(int x) { return x * x; }
__device__ int (*chosen)(int) = squared;
namespace settings { __constant__ int depth = 9; }

__global__ void variables(int one)
{
    assert(weights[one][rank() % 3] == 4 + rank() % 3 && origin.x * origin.y == 3.5f && settings::depth == 9);
    assert(greeting[one] == 'e' && primes[one] == 3 && sizeof primes == 12 && chosen(3) == 9);
}

inline __device__ float4 operator+(float4 a, float4 b) { return make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w); }
static_assert(alignof(float4) == 16 && alignof(float3) == 4 && alignof(float2) == 8 && sizeof(int3) == 12, "");
static_assert(alignof(uchar4) == 4 && alignof(short2) == 4 && alignof(double2) == 16 && alignof(char3) == 1, "");
struct Padded { char tag; float2 at; uchar4 colour; };
union Halves { struct __align__(8) { short low, high; }; unsigned both; };

__global__ void vectors(int one)
{
    __shared__ float4 quads[THREADS];
    const int t = rank();
    quads[t] = make_float4(t, 1, 2, 3) + float4{1, 1, 1, 1};
    __syncthreads();
    const float *flat = (const float *)quads;
    const volatile float4 kept = quads[t ^ one];
    assert(flat[4 * (t ^ one)] == (t ^ one) + 1 && kept.w == 4 && sizeof(Padded) == 24);
    const uchar4 bytes = make_uchar4(1, 2, 3, 255 + one);
    Halves halves;
    halves.both = *(const unsigned *)&bytes;
    assert(halves.low == 0x201 && halves.high == 3 && sizeof halves == 8);
}

void host_code(int *p)
{
    std::cout << R"(a "raw" }
        string)" << 'x' << std::endl;
    places<<<dim3(3, 2, 2), dim3(8, 4, 3), 768>>>(*p);
}

__device__ float4 stock[BLOCKS][3][THREADS];

__global__ void copies(int one)
{
    __shared__ float4 stages[3][THREADS];
    auto pipe = cuda::make_pipeline();
    for (int i = 0; i < 3; i++)
        stock[block()][i][rank()] = make_float4(i, rank(), block(), one);
    __syncthreads();
    for (int i = 0; i < 3; i++) {
        pipe.producer_acquire();
        cuda::memcpy_async(&stages[i][rank()].x, &stock[block()][i][rank()].x, cuda::aligned_size_t<16>(16), pipe);
        pipe.producer_commit();
    }
    for (int i = 0; i < 3; i++) {
        pipe.consumer_wait();
        __syncthreads();
        const float4 other = stages[i][THREADS - 1 - rank()];
        assert(other.x == i && other.y == THREADS - 1 - rank() && other.z == block() && other.w == 1);
        pipe.consumer_release();
    }
}

__global__ void waiting(int one)
{
    __shared__ int mutex, count, flag;
    __shared__ volatile int turn;
    if (rank() == 0)
        mutex = count = flag = turn = 0;
    __syncthreads();
    while (atomicCAS(&mutex, 0, 1) != 0) {}
    __threadfence();
    count += one * rank();
    __threadfence();
    atomicExch(&mutex, 0);
    if (rank() == 0) {
        while (atomicAdd(&flag, 0) == 0) {}
        turn = 1;
    } else if (rank() == 40) {
        while (turn == 0) {}
    } else if (rank() == 90) {
        atomicExch(&flag, 1);
    }
    __syncthreads();
    assert(count == THREADS * (THREADS - 1) / 2);
}

__global__ void warps_meet_after_waiting(int one)
{
    __shared__ int turn, keys[THREADS];
    __shared__ volatile int sorted[THREADS];
    const int own = rank();
    turn = THREADS - 1;
    keys[own] = -1;
    sorted[own] = own;
    __syncthreads();
    while (atomicCAS(&turn, own, own - 1) != own) {}
    assert(__popc(__ballot_sync(~0u, 1)) == 32 * one);
    for (int slot = own % 3; atomicCAS(&keys[slot], -1, own) != -1; slot++) {}
    assert(__shfl_xor_sync(~0u, own, 31) == (own ^ 31));
    int found = 0;
    while (sorted[found] < own)
        found++;
    assert(__reduce_add_sync(~0u, found - own + 1) == 32);
}

__global__ void odd_ways_to_wait(int one)
{
    __shared__ int flags[2];
    flags[rank() % 2] = 0;
    __syncthreads();
    if (rank() == 0) {
        for (bool is_done = false; !is_done;) {
            switch (atomicAdd(&flags[0], 0)) {
            case 0: break;
            default: is_done = true;
            }
        }
    again:
        if (!*(volatile int *)&flags[1])
            goto again;
        assert(flags[0] + flags[1] == 2);
    }
    if (rank() == 32)
        atomicExch(&flags[0], one);
    if (rank() == 64) {
        while (atomicOr(&flags[0], 0) == 0) {}
        atomicExch(&flags[1], 1);
    }
}

__device__ char before_aligned;
__device__ __align__(256) char aligned_far[3];

__global__ void alignments(int one)
{
    const volatile size_t address = (size_t)aligned_far;
    assert(address % 256 + one == 1 + before_aligned);
}
