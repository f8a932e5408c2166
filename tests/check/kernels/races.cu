#include "planted.cuh"

// race between threads: 4 bytes at offset 128 of shared `s` (256 bytes), in `s[32]`
PLANTED(read_after_write)
{
    __shared__ int s[64];
    s[T] = x[I]; //!
    if (!bug) __syncthreads();
    y[I] = s[T ^ 32]; //!
}

// race between threads:
PLANTED(write_after_read)
{
    __shared__ int s[64];
    int sum = 0;
    for (int round = 0; round < 2; round++) {
        s[T] = x[I] + round; //!
        __syncthreads();
        sum += s[63 - T]; //!
        if (!bug) __syncthreads();
    }
    y[I] = sum;
}

// race between threads: 4 bytes at offset 0 of shared `last` (4 bytes)
PLANTED(all_write_their_own)
{
    __shared__ int last;
    if (bug || T == 63) last = T; //!
    __syncthreads();
    y[I] = last;
}

// race between threads: 4 bytes at offset 32 of shared `tile` (256 bytes), in `tile[1][0]`
PLANTED(transposed_tile)
{
    __shared__ int tile[8][8];
    tile[T / 8][T % 8] = 0;
    __syncthreads();
    if (T >= 8) tile[T / 8][T % 8] = x[I]; //!
    if (!bug) __syncthreads();
    y[I] = tile[T % 8][T / 8]; //!
}

// race between threads:
PLANTED(tree_without_barriers)
{
    __shared__ int s[64];
    s[T] = x[I];
    __syncthreads();
    for (int step = 32; step > 0; step /= 2) {
        if (T < step) s[T] += s[T + step]; //!
        if (!bug) __syncthreads();
    }
    if (T == 0) y[B] = s[0];
}

// race between threads:
PLANTED(scan_in_place)
{
    __shared__ int s[64];
    s[T] = x[I];
    __syncthreads();
    for (int step = 1; step < 64; step *= 2) {
        const int left = T >= step ? s[T - step] : 0; //!
        if (!bug) __syncthreads();
        s[T] += left; //!
        __syncthreads();
    }
    y[I] = s[T];
}

// race between threads:
PLANTED(lockstep_through_volatile)
{
    __shared__ volatile int s[64];
    s[T] = x[I];
    __syncthreads();
    for (int step = 16; step > 0; step /= 2) {
        if (LANE < step) s[T] = s[T] + s[T + step]; //!
        if (!bug) __syncwarp();
    }
    if (LANE == 0) y[I] = s[T];
}

// race between threads:
PLANTED(neighbour_in_the_warp)
{
    __shared__ int s[64];
    s[T] = x[I]; //!
    if (!bug) __syncwarp();
    y[I] = s[T ^ 1]; //!
}

// race between threads:
PLANTED(syncwarp_across_warps)
{
    __shared__ int s[64];
    s[T] = x[I]; //!
    if (bug) __syncwarp(); else __syncthreads();
    y[I] = s[(T + 1) % 64]; //!
}

// race between threads:
PLANTED(syncwarp_of_half)
{
    __shared__ int s[64];
    s[T] = x[I]; //!
    __syncwarp(LANE < 16 ? 0xffffu : 0xffff0000u);
    y[I] = s[T ^ (bug ? 16 : 8)]; //!
}

// race between threads:
PLANTED(tile_too_small)
{
    __shared__ int s[64];
    s[T] = x[I]; //!
    cg::tiled_partition<8>(cg::this_thread_block()).sync();
    y[I] = s[T ^ (bug ? 8 : 4)]; //!
}

// race between threads:
PLANTED(order_is_passed_on_by_lanes)
{
    __shared__ int s[2];
    if (LANE == 0) s[T / 32] = x[I]; //!
    if (LANE < 2 && !bug) __syncwarp(3);
    if (LANE == 1 || LANE == 2) __syncwarp(6);
    if (LANE == 2) y[I] = s[T / 32]; //!
}

// race between threads:
PLANTED(activemask_is_no_barrier)
{
    __shared__ int s[64];
    s[T] = x[I]; //!
    const unsigned mask = __activemask();
    if (!bug) __syncwarp();
    y[I] = s[T ^ 1] + (mask != 0); //!
}

// race between threads:
PLANTED(fence_is_no_barrier)
{
    __shared__ int s[64];
    s[T] = x[I]; //!
    if (bug) __threadfence_block(); else __syncthreads();
    y[I] = s[63 - T]; //!
}

// race between threads:
PLANTED(writer_in_the_last_warp)
{
    __shared__ int s;
    if (T == 0) s = 5;
    __syncthreads();
    y[I] = s; //!
    if (bug) __syncwarp(); else __syncthreads();
    if (T == 63) s = 6; //!
}

// race between threads:
PLANTED(histogram_without_atomics)
{
    __shared__ int bins[4];
    if (T < 4) bins[T] = 0;
    __syncthreads();
    if (bug) bins[x[I] % 4]++; //!
    else atomicAdd(&bins[x[I] % 4], 1);
    __syncthreads();
    if (T < 4) y[I] = bins[T];
}

// race between threads:
PLANTED(cleared_too_late)
{
    __shared__ int count;
    if (T == 63) count = 0; //!
    if (!bug) __syncthreads();
    atomicAdd(&count, 1); //!
    __syncthreads();
    y[I] = count;
}

// race between threads:
PLANTED(read_while_counting)
{
    __shared__ int count;
    if (T == 0) count = 0;
    __syncthreads();
    atomicAdd(&count, 1); //!
    if (!bug) __syncthreads();
    y[I] = count; //!
}

// race between threads:
PLANTED(read_while_setting_bits)
{
    __shared__ int words[64];
    words[T] = 0;
    __syncthreads();
    atomicOr(&words[T / 2], 1 << T % 2); //!
    if (!bug) __syncthreads();
    y[I] = words[T]; //!
}

// race between threads:
PLANTED(flag_that_some_raise)
{
    __shared__ int found;
    if (T == 0) found = 0;
    __syncthreads();
    if (x[I] % 16 == 0) found = 1; //!
    if (!bug) __syncthreads();
    y[I] = found; //!
}

// race between threads:
PLANTED(all_store_one_value)
{
    __shared__ int same;
    same = B + (bug && T == 40); //!
    __syncwarp();
    y[I] = same;
}

// race between threads: 4 bytes at offset 0 of dynamic shared `
PLANTED(dynamic_arrays_overlap)
{
    extern __shared__ int room[];
    int *first = room, *second = room + (bug ? 0 : 32);
    if (T < 32) first[T] = x[I]; //!
    else second[T - 32] = -x[I]; //!
    __syncthreads();
    y[I] = first[LANE] + second[LANE];
}

// race between threads: 1 byte at
PLANTED(bytes_of_one_word)
{
    __shared__ unsigned char s[64];
    s[T] = T; //!
    if (!bug) __syncthreads();
    if (T % 4 == 0) y[I] = s[T + 1]; //!
}

// race between threads:
PLANTED(vectors_and_scalars)
{
    __shared__ __align__(16) int s[64];
    s[T] = x[I]; //!
    if (!bug) __syncthreads();
    const int4 four = reinterpret_cast<int4 *>(s)[T / 4]; //!
    y[I] = four.x + four.y + four.z + four.w;
}

__device__ int block_sum(int value, bool waits)
{
    __shared__ int parts[2];
    for (int step = 16; step > 0; step /= 2)
        value += __shfl_xor_sync(ALL, value, step);
    if (waits) __syncthreads();
    if (LANE == 0) parts[T / 32] = value;
    __syncthreads();
    return parts[0] + parts[1];
}

// race between threads: 4 bytes at offset 0 of shared `parts`
PLANTED(helper_called_twice)
{
    const int first = block_sum(x[I], false);
    y[I] = first + block_sum(first + T, !bug);
}

// race between threads: 4 bytes at offset 4 of allocation 2 (1024 bytes), in `y[1]`
PLANTED(global_shift_in_place)
{
    const int next = T < 63 ? y[I + 1] : 0; //!
    if (!bug) __syncthreads();
    y[I] = next; //!
}

// race between blocks: 4 bytes at offset 0 of allocation 2 (1024 bytes), in `y[0]`
PLANTED(total_without_atomics)
{
    if (T == 0 && bug) y[0] += x[I]; //!
    if (T == 0 && !bug) atomicAdd(y, x[I]);
}

// race between blocks:
PLANTED(barrier_is_not_for_the_grid)
{
    z[I] = x[I]; //!
    __syncthreads();
    y[I] = z[bug ? (I + 192) % 256 : I ^ 63]; //!
}

// race between blocks:
PLANTED(block_left_out_of_the_index)
{
    y[bug ? T : I] = x[I]; //!
}

// race between blocks:
PLANTED(first_block_clears)
{
    if (bug && I == 0) y[0] = 0; //!
    __syncthreads();
    atomicAdd(y, 1); //!
}

// race between blocks:
PLANTED(last_block_without_fence)
{
    __shared__ bool is_last;
    z[I] = x[I]; //!
    if (!bug) __threadfence();
    __syncthreads();
    if (T == 0) is_last = atomicAdd(y, 1) == 3;
    __syncthreads();
    if (is_last) y[64 + T] = z[T] + z[64 + T] + z[128 + T] + z[192 + T]; //!
    if (is_last && T == 0) y[0] = 0;
}

// race between blocks:
PLANTED(fence_of_the_block_only)
{
    if (T != 0) return;
    z[B] = x[I]; //!
    if (bug) __threadfence_block(); else __threadfence();
    if (atomicInc((unsigned *)y, 3) == 3) y[1] = z[0] + z[1] + z[2] + z[3]; //!
}

// race between blocks:
PLANTED(fence_before_the_write)
{
    if (T != 0) return;
    __threadfence();
    z[B] = x[I]; //!
    if (!bug) __threadfence();
    if (atomicAdd(y, 1) == 3) y[1] = z[0] + z[1] + z[2] + z[3]; //!
}

// race between blocks:
PLANTED(another_atomic_gives_no_order)
{
    if (I == 0) {
        z[0] = 7; //!
        __threadfence();
        atomicExch(y, 1);
    }
    if (I == 64) {
        while (atomicAdd(bug ? y + 1 : y, 0) == 0);
        y[2] = z[0]; //!
    }
}

// race between blocks:
PLANTED(volatile_flag_without_fence)
{
    volatile int *flag = y;
    if (I == 0) {
        z[0] = 7;
        if (!bug) __threadfence();
        *flag = 1; //!
    }
    if (I == 64) {
        while (*flag == 0); //!
        y[2] = z[0];
    }
}

// race between
PLANTED(lock_released_too_early)
{
    if (LANE != 0) return;
    while (atomicCAS(y, 0, 1) != 0);
    __threadfence();
    if (!bug) y[1] += x[I];
    __threadfence();
    atomicExch(y, 0);
    if (bug) y[1] += x[I]; //!
}

// race between threads:
PLANTED(waiting_for_a_later_thread)
{
    __shared__ int flag, data;
    if (T == 0) flag = 0;
    __syncthreads();
    if (T == 63) {
        data = x[I]; //!
        if (!bug) __threadfence_block();
        atomicExch(&flag, 1);
    }
    if (T == 0) {
        while (atomicAdd(&flag, 0) == 0);
        y[I] = data; //!
    }
}

__device__ int counter;

// race between threads: 4 bytes at offset 0 of __device__ `counter`
PLANTED(device_variable)
{
    if (bug) counter++; //!
    else atomicAdd(&counter, 1);
}

// race between threads:
PLANTED(fences_in_a_volatile_tree)
{
    __shared__ volatile int s[64];
    int sum = s[T] = x[I];
    __syncthreads();
    for (int step = 32; step > 0; step /= 2) {
        if (bug) __threadfence_block(); else __syncthreads();
        if (T < step) s[T] = sum = sum + s[T + step]; //!
    }
    if (T == 0) y[B] = sum;
}

// race between
PLANTED(volatile_sum_after_a_fence)
{
    volatile int *total = y;
    __threadfence();
    if (bug) *total += x[I]; //!
    else atomicAdd(y, x[I]);
}

// race between blocks:
PLANTED(ticket_that_is_not_awaited)
{
    volatile int *serving = y, *total = y + 2;
    if (T != 0) return;
    const int ticket = atomicAdd(y + 1, 1) - 1;
    while (!bug && *serving != ticket);
    *total += x[I]; //!
    __threadfence();
    *serving += 1;
}

// race between threads:
PLANTED(slot_read_before_the_atomic)
{
    const int slot = bug ? y[0] : 0; //!
    const int own = atomicInc((unsigned *)y, 9999); //!
    z[bug ? slot : own] = 1;
}

// race between blocks: 4 bytes at offset 0 of allocation 2
PLANTED(atomic_of_the_block_only)
{
    atomicAdd_block(bug ? y : y + B, 1); //!
}

// race between blocks: 4 bytes at offset 0 of allocation 2
PLANTED(atomic_of_the_block_and_of_the_grid)
{
    if (B == 0 && bug) atomicMax_block(y, T); //!
    else atomicAdd(y, 1); //!
}

// race between threads: 4 bytes at offset 8 of memory from malloc (12 bytes)
PLANTED(sum_in_the_heap)
{
    __shared__ int *sums;
    if (T == 0) (sums = (int *)malloc(12))[2] = 0;
    __syncthreads();
    if (bug) sums[2] += x[I]; //!
    else atomicAdd(sums + 2, x[I]);
    __syncthreads();
    if (T == 0) y[B] = sums[2], free(sums);
}

// race between blocks:
PLANTED(last_block_resets_the_counter)
{
    __shared__ bool is_last;
    if (T == 0) is_last = atomicAdd(y, 1) == 3; //!
    __syncthreads();
    if (is_last && T == 40 && !bug) *y = 0;
    if (B == 1 && T == 40 && bug) *y = 0; //!
}

// race between blocks:
PLANTED(status_and_value_in_one_word)
{
    volatile int *words = y + 1;
    if (T != 0) return;
    int before = 0;
    if (B > 0 && !bug) while ((before = words[B - 1]) >= 0);
    if (B > 0 && bug) before = words[B - 1]; //!
    words[B] = before - 1; //!
}

// race between blocks:
PLANTED(value_beside_its_status)
{
    volatile int *words = y + 1;
    if (T != 0) return;
    if (B > 0) {
        int before = words[B - 1];
        while (before >= 0) before = words[B - 1];
        y[8 + B] = bug ? z[B - 1] : before; //!
    }
    z[B] = B; //!
    words[B] = -1 - B;
}

// race between blocks:
PLANTED(volatile_parts_without_fence)
{
    volatile int *parts = z;
    if (T != 0) return;
    parts[B] = x[I]; //!
    if (!bug) __threadfence();
    if (atomicAdd(y, 1) != 3) return;
    int sum = 0;
    for (int i = 0; i < 4; i++) sum += parts[i]; //!
    if (sum > 0) y[1] = sum;
}
