/* Collectives on a GPU, for a kernel in which some threads may have returned before one. Those do
 * not count, as on a CPU. It follows gpu_dialect.h in such a kernel's unit. Not for users.
 *
 * A lane that has gone cannot pass a part on, so each that is left takes the whole warp's values,
 * and joins them in the usual order. */
#ifndef KILN_DETAIL_GPU_LEAVERS_H
#define KILN_DETAIL_GPU_LEAVERS_H

/* clang-format off */

KILN_INLINE_ unsigned kiln_present_() { return __ballot_sync(kiln_mask_(), 1); }

template <class T> KILN_INLINE_ T kiln_value_of_(unsigned present, T value, unsigned lane)
{
    const bool is_there = present >> lane & 1;
    const T taken = __shfl_sync(present, value, is_there ? lane : kiln_thread_() % 32);
    return is_there ? taken : 0;
}

template <class T> KILN_INLINE_ T kiln_left_take_(T value, unsigned lane)
{
    return kiln_value_of_(kiln_present_(), value, lane < kiln_lanes_() ? lane : kiln_thread_() % 32);
}

template <class Op, class T> static __noinline__ T kiln_left_reduce_(Op, T value)
{
    unsigned present = kiln_present_();
    T parts[32];
    for (int lane = 0; lane < 32; lane++)
        parts[lane] = kiln_value_of_(present, value, lane);
    for (int step = 16; step > 0; present |= present >> step, step /= 2)
        for (int lane = 0; lane < step; lane++)
            if (present >> (lane + step) & 1)
                parts[lane] = present >> lane & 1 ? Op::of(parts[lane], parts[lane + step]) : parts[lane + step];
    return parts[0];
}

template <class T> struct kiln_sums_ { T before, total; };

template <class T> static __noinline__ kiln_sums_<T> kiln_left_scan_(T value)
{
    const unsigned present = kiln_present_();
    T sums[33] = {0};
    for (int lane = 0; lane < 32; lane++)
        sums[lane + 1] = kiln_value_of_(present, value, lane);
    for (int step = 1; step < 32; step *= 2)
        for (int lane = 32; lane > step; lane--)
            sums[lane] = sums[lane - step] + sums[lane];
    return {sums[kiln_thread_() % 32], sums[32]};
}

/* Each warp that is left publishes its part; *warps gets a bit for each. */
template <class T> KILN_INLINE_ const T *kiln_left_publish_(T part, unsigned *warps)
{
    const int own = kiln_thread_() / 32;
    const T *parts = kiln_publish_(kiln_thread_() % 32 == __ffs(kiln_present_()) - 1, own, part);
    *warps = 0;
#pragma unroll 1
    for (int warp = 0; warp < kiln_warps_; warp++)
        *warps |= (unsigned)(__syncthreads_or(warp == own) != 0) << warp;
    return parts;
}

template <class Op, class T> KILN_INLINE_ T kiln_left_block_reduce_(Op op, T value)
{
    unsigned warps;
    const T *parts = kiln_left_publish_(kiln_left_reduce_(op, value), &warps);
    T result = parts[__ffs(warps) - 1];
    while (warps &= warps - 1)
        result = Op::of(result, parts[__ffs(warps) - 1]);
    return result;
}

template <class T> KILN_INLINE_ T kiln_left_block_scan_(T value)
{
    const kiln_sums_<T> sums = kiln_left_scan_(value);
    unsigned warps;
    const T *parts = kiln_left_publish_(sums.total, &warps);
    T before = 0;
    for (warps &= (1U << kiln_thread_() / 32) - 1; warps; warps &= warps - 1)
        before += parts[__ffs(warps) - 1];
    return before + sums.before;
}

template <class T> KILN_INLINE_ T kiln_left_block_broadcast_(T value, int thread)
{
    const T *published = kiln_publish_(kiln_thread_() == thread, 0, value);
    return __syncthreads_or(kiln_thread_() == thread) ? *published : 0;
}

#define kiln_warp_take_ kiln_left_take_
#define kiln_warp_reduce_ kiln_left_reduce_
#define kiln_warp_scan_(value) (+kiln_left_scan_(value).before)
#define kiln_block_reduce_ kiln_left_block_reduce_
#define kiln_block_scan_ kiln_left_block_scan_
#define kiln_block_broadcast_ kiln_left_block_broadcast_

/* clang-format on */

#endif
