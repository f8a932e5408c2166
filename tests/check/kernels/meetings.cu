#include "planted.cuh"

// misplaced barrier: a block's threads wait at different ones
PLANTED(one_in_each_branch)
{
    if (bug ? T < 32 : B < 2)
        __syncthreads(); //!
    else
        __syncthreads(); /* the other */ //!
}

// misplaced barrier: a block's threads wait at different ones
PLANTED(half_a_warp_comes_early)
{
    if (bug && T < 16) __syncthreads(); //!
    y[I] = x[I];
    __syncthreads(); //!
}

// misplaced barrier: some of a block's threads go past it
PLANTED(under_the_test_of_the_index)
{
    if (!bug && I >= 250) return;
    if (I < 250) {
        y[I] = x[I] + 1;
        __syncthreads(); //!
    }
}

// misplaced barrier:
PLANTED(in_an_uneven_loop)
{
    for (int i = bug ? T : 0; i < 100; i += 64) {
        y[I] += i;
        __syncthreads(); //!
    }
}

__device__ __noinline__ void wait_for_all() { __syncthreads(); }

// misplaced barrier: a block's threads wait at different ones, or come to one by different calls
PLANTED(one_helper_from_two_places)
{
    if (bug ? T % 2 : B % 2) {
        y[I] = 1;
        wait_for_all();
    } else {
        wait_for_all();
        y[I] = 2;
    }
}

// misplaced barrier:
PLANTED(counting_in_a_branch)
{
    if (!bug || T < 48) y[I] = __syncthreads_count(T % 2); //!
    __syncthreads();
}

// wrong mask: 0x0000ffff leaves out the caller, lane 16
PLANTED(syncwarp_without_the_caller)
{
    if (LANE < 16 + bug) __syncwarp(0xffff); //!
}

// wrong mask: 0x0000ffff leaves out the caller, lane 16
PLANTED(shuffle_without_the_caller)
{
    y[I] = __shfl_sync(bug ? 0xffffu : ALL, x[I], 0); //!
}

// wrong mask: 0x00000000 leaves out the caller, lane 0
PLANTED(empty_mask)
{
    const unsigned mask = __ballot_sync(ALL, x[I] >= (bug ? 1000 : 0));
    y[I] = __any_sync(mask, T == 3); //!
}

// wrong mask: 0xffffffff names lane 16, which waits at a barrier
PLANTED(full_mask_in_a_branch)
{
    if (LANE < 16) y[I] = __shfl_sync(bug ? ALL : 0xffffu, x[I], 3); //!
    __syncthreads(); //!
}

// wrong mask: 0x0000ffff names lane 8, which waits with another mask
PLANTED(masks_that_differ)
{
    if (LANE < 16) __syncwarp(bug && LANE >= 8 ? 0x1ffffu : 0xffffu); //!
    __syncthreads();
}

// shuffle from an absent lane: lane 20 takes no part
PLANTED(source_outside_the_mask)
{
    if (LANE < 16) y[I] = __shfl_sync(0xffff, x[I], bug ? 20 : 10); //!
}

// shuffle from an absent lane:
PLANTED(sum_after_some_returned)
{
    if (bug && I >= 250) return;
    int sum = I < 250 ? x[I] : 0;
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_down_sync(ALL, sum, step); //!
    if (LANE == 0) y[I] = sum;
}

// shuffle from an absent lane:
PLANTED(unused_unless_it_is_there)
{
    const unsigned mask = __ballot_sync(ALL, LANE < 20);
    if (LANE >= 20) return;
    const int next = __shfl_down_sync(mask, x[I], 1); //!
    if (LANE + 1 < 20 + bug) y[I] = next; //!
}

// shuffle from an absent lane:
PLANTED(reductions_of_some_lanes_are_sound)
{
    if (LANE % 3 == 0) return;
    const unsigned mask = 0xb6db6db6;
    y[I] = __reduce_add_sync(mask, x[I]) + __match_any_sync(mask, x[I] / 4);
    y[I] += __shfl_sync(mask, x[I], bug ? 0 : 1); //!
}

// shuffle from an absent lane:
PLANTED(kept_in_a_member_unless_it_is_there)
{
    if (LANE >= 20) return;
    int2 next;
    next.x = __shfl_down_sync(0xfffff, x[I], 1); //!
    if (LANE + 1 < 20 + bug) y[I] = next.x; //!
}

// shuffle from an absent lane:
PLANTED(stored_with_its_struct)
{
    if (LANE >= 20) return;
    int2 next = {0, 0};
    next.x = __shfl_down_sync(0xfffff, x[I], 1); //!
    if (LANE + 1 < 20 + bug && T < 32) ((int2 *)y)[B * 32 + T] = next; //!
}
