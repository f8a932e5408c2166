// Warps and groups. Each kernel runs on 2 blocks of 16 x 5 threads, so the last warp is half full.
// `one` is 1.
#include <assert.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

#define T int(threadIdx.y * 16 + threadIdx.x)
#define LANE (T % 32)
#define WARP (T < 64 ? 0xffffffffu : 0xffffu)

__global__ void shuffles(int one)
{
    const int t = T * one, lane = LANE, first = t - lane;
    assert(__shfl_sync(WARP, t, 3) == first + 3 && __shfl_sync(WARP, t, 35) == first + 3);
    assert(__shfl_sync(WARP, t, 9, 8) == t / 8 * 8 + 1 && __shfl_xor_sync(WARP, t, 5) == (t ^ 5));
    assert(__shfl_up_sync(WARP, t, 2) == (lane < 2 ? t : t - 2));
    assert(__shfl_up_sync(WARP, t, 3, 4) == (t % 4 < 3 ? t : t - 3));
    assert(__shfl_down_sync(WARP, t, 5, 16) == (t % 16 < 11 ? t + 5 : t));
    assert(__shfl_xor_sync(WARP, t, 8, 8) == (t & 8 ? t - 8 : t)); // only earlier groups can be read
    assert(__shfl_sync(WARP, t + 0.5, lane ^ 1) == (t ^ 1) + 0.5 && __shfl_xor_sync(WARP, t * 0.5f, 1) == (t ^ 1) * 0.5f);
    assert(__shfl_sync(WARP, (long long)t << 35, 0) == (long long)first << 35);
}

__global__ void votes(int one)
{
    const int t = T * one;
    assert(__ballot_sync(WARP, t % 2) == (0xaaaaaaaa & WARP) && __activemask() == WARP);
    assert(__any_sync(WARP, t == 40) == (t / 32 == 1) && __all_sync(WARP, t != 70) == (t < 64));
    assert(__match_any_sync(WARP, t / 4) == 0xfu << (LANE & ~3));
    assert(__match_any_sync(WARP, (long long)(t % 2) << 40) == (0x55555555u << t % 2 & WARP));
    int same = 0;
    assert(__match_all_sync(WARP, t / 32, &same) == WARP && same);
    assert(__match_all_sync(WARP, t, &same) == 0 && !same);
    assert(__reduce_add_sync(WARP, LANE) == (t < 64 ? 496 : 120) && __reduce_min_sync(WARP, t) == t - LANE);
}

__device__ int sum_of(unsigned mask, int x)
{
    int total = 0;
    for (unsigned rest = mask; rest; rest &= rest - 1)
        total += __shfl_sync(mask, x, __ffs(rest) - 1);
    return total;
}

__global__ void divergence(int one)
{
    const int t = T * one, lane = LANE;
    const unsigned odd = __ballot_sync(WARP, t % 2);
    if (t % 2)
        assert(__shfl_xor_sync(odd, t, 2) == (t ^ 2) && __ballot_sync(odd, lane < 8) == 0xaa);
    else
        assert(sum_of(WARP & ~odd, one) == (t < 64 ? 16 : 8));

    // Two arms meet at different calls.
    int got;
    if (lane < 5)
        got = __shfl_xor_sync(WARP, t, 8);
    else
        got = __shfl_xor_sync(WARP, -t, 8);
    assert(got == ((lane ^ 8) < 5 ? t ^ 8 : -(t ^ 8)));

    // Lanes leave a loop one by one.
    int rounds = 0;
    for (unsigned mask = WARP;; rounds++) {
        mask = __ballot_sync(mask, rounds < lane);
        if (rounds >= lane)
            break;
        assert(__shfl_sync(mask, lane, __ffs(mask) - 1) == rounds + 1);
    }
    __syncwarp(WARP);
    if (lane >= 12)
        return;
    assert(__ballot_sync(0xfff, true) == 0xfff && __shfl_down_sync(0xfff, t, 1, 4) == t + (t % 4 < 3));
}

__global__ void warp_barriers(int one)
{
    __shared__ int cells[80];
    const int t = T;
    cells[t] = t;
    if (t < 32) {
        for (int by = 16; by > 0; by /= 2) {
            __syncwarp();
            const int other = cells[t ^ by];
            __syncwarp();
            cells[t] += other * one;
        }
        assert(cells[t] == 496);
    } else if (t % 2) {
        __syncwarp(0xaaaaaaaa & WARP);
        assert(cells[t ^ 2] == (t ^ 2));
    }
}

template <int N> __device__ void last_warp(volatile int *cells, int t)
{
    if (N >= 64) cells[t] += cells[t + 32];
    cells[t] += cells[t + 16];
    cells[t] += cells[t + 8];
    cells[t] += cells[t + 4];
    cells[t] += cells[t + 2];
    cells[t] += cells[t + 1];
}

// As it was written before __syncwarp().
__global__ void lockstep(int one)
{
    __shared__ int cells[80];
    __shared__ volatile int scan[80];
    const int t = T;
    cells[t] = t * one;
    scan[t] = one;
    __syncthreads();
    if (t < 32)
        last_warp<64>(cells, t);
    for (int by = 1; by < 32; by *= 2)
        if (LANE >= by)
            scan[t] += scan[t - by];
    __syncthreads();
    assert(cells[0] == 2016 && scan[t] == LANE + 1);
}

__device__ int group_sum(cg::thread_group group, int *cells, int x)
{
    const int rank = group.thread_rank();
    for (int by = group.size() / 2; by > 0; by /= 2) {
        cells[rank] = x;
        group.sync();
        x += cells[rank ^ by];
        group.sync();
    }
    return x;
}

__global__ void groups(int one)
{
    __shared__ int cells[80];
    const cg::thread_block block = cg::this_thread_block();
    const auto tile = cg::tiled_partition<16>(block);
    const int t = T * one, rank = t % 16;
    assert(block.thread_rank() == t && block.size() == 80 && block.group_index().x == blockIdx.x);
    assert(cg::this_grid().thread_rank() == blockIdx.x * 80 + t && cg::this_grid().size() == 160);
    assert(tile.thread_rank() == rank && tile.meta_group_rank() == t / 16 && tile.meta_group_size() == 5);
    assert(tile.shfl(t, 2) == t - rank + 2 && tile.shfl_down(t, 1) == t + (rank < 15) && tile.ballot(rank < 3) == 7);
    assert(cg::reduce(tile, rank, cg::plus<int>()) == 120 && cg::reduce(tile, t * 1.f, cg::greater<float>()) == (t | 15));
    assert(cg::inclusive_scan(tile, one) == rank + 1 && cg::exclusive_scan(tile, 2) == 2 * rank);
    assert(group_sum(cg::tiled_partition(block, 8), cells + t / 8 * 8, t % 8) == 28);
    cg::sync(block);
    const auto quad = cg::tiled_partition<4>(tile);
    assert(quad.any(t % 4 == 1) && !quad.all(t % 4) && quad.meta_group_rank() == rank / 4);
    const auto part = cg::binary_partition(tile, t % 4 == 1);
    assert(part.size() == (t % 4 == 1 ? 4 : 12));
    if (t % 4 == 1)
        assert(part.thread_rank() == rank / 4 && part.shfl(t, 0) == t - rank + 1);
}

__global__ void coalesced(int one)
{
    __shared__ int count;
    if (T == 0)
        count = 0;
    __syncthreads();
    if (T % 3 == 0) {
        const cg::coalesced_group active = cg::coalesced_threads();
        int start = 0;
        if (active.thread_rank() == 0)
            start = atomicAdd(&count, active.size());
        assert(active.shfl(start, 0) + active.thread_rank() < 27);
    }
    __syncthreads();
    assert(count == 27 * one);
}

__device__ int parts[2][64];

__global__ void lockstep_without_volatile_shared(int one)
{
    __shared__ int fenced[32];
    volatile int *own = parts[blockIdx.x];
    if (T < 32) {
        own[T] = fenced[T] = T * one;
        __threadfence_block();
        for (int distance = 16; distance > 0; distance /= 2)
            if (T < distance)
                own[T] += own[T + distance];
        for (int distance = 16; distance > 0; distance /= 2) {
            if (T < distance)
                fenced[T] += fenced[T + distance];
            __threadfence_block();
        }
    }
    assert(T > 0 || (own[0] == 496 && fenced[0] == 496));
}

__global__ void reductions_from_two_places(int one)
{
    int sum = 0;
    if (T < 64 && T % 3 == 0)
        sum = __reduce_add_sync(~0u, one);
    else if (T < 64)
        sum = __reduce_add_sync(~0u, 1) + 100;
    assert(T >= 64 || sum == (T % 3 == 0 ? 32 : 132));
}
