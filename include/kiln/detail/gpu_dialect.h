/* The parts of <kiln/kernel.h> that expand otherwise on a GPU. It follows that file in a unit.
 * Not for users.
 *
 * A GPU build defines these in front:
 *   KILN_THREADS_      its threads a block
 *   KILN_MIN_BLOCKS_   how many of its blocks must fit a multiprocessor; 0 leaves that open */
#ifndef KILN_DETAIL_GPU_DIALECT_H
#define KILN_DETAIL_GPU_DIALECT_H

/* clang-format off */

/* ---- Declarations ---- */

template <class T> using kiln_same_type_ = T;
#define KILN_TYPE_(...) kiln_same_type_<__VA_ARGS__>
#define KILN_ALIGNED_(bytes) __align__(bytes)
#define KILN_BODY_ KILN_INLINE_

template <class To, class From> KILN_INLINE_ void kiln_copy_volatile_(To &to, const From &from)
{
    for (int i = 0; i < sizeof to; i += alignof(To) >= 4 ? 4 : 1) {
        if (alignof(To) >= 4)
            *(volatile int *)((char *)&to + i) = *(const volatile int *)((const char *)&from + i);
        else
            ((volatile char *)&to)[i] = ((const volatile char *)&from)[i];
    }
}

#if KILN_MIN_BLOCKS_
#define KILN_LIMITS_ __launch_bounds__(KILN_THREADS_, KILN_MIN_BLOCKS_)
#else
#define KILN_LIMITS_ __launch_bounds__(KILN_THREADS_)
#endif

/* The head of an entry point, and its first statement. */
#define KILN_GLOBAL_(name, ...) \
    extern "C" __global__ void KILN_LIMITS_ name( \
        const kiln_gpu_launch_ kiln_launch, const void *__restrict__ kiln_values, \
        const void *__restrict__ kiln_memory, ##__VA_ARGS__)
#define KILN_HERE_ \
    struct kiln_block_ kiln_here = {0, 0, kiln_launch.step, kiln_values, kiln_memory, \
                                    kiln_launch.index, KILN_THREADS_, 0, 0, (void *)&kiln_launch}; \
    kiln_here.kiln_variables = kiln_launch.variables;

/* ---- The position in the grid ---- */

#undef kiln_block_id
#undef kiln_block_count
#undef kiln_thread_id
#undef kiln_thread_count
#undef kiln_warp_id
#undef kiln_lane_id
#undef kiln_warp_size
#define kiln_block_id() ((void)kiln, (int64_t)::blockIdx.x)
#define kiln_block_count() ((void)kiln, (int64_t)::gridDim.x)
#define kiln_thread_id() ((void)kiln, kiln_thread_())
#define kiln_thread_count() ((void)kiln, KILN_THREADS_)
#define kiln_warp_id() (kiln_thread_id() / 32)
#define kiln_lane_id() (kiln_thread_id() % 32)
#define kiln_warp_size() ((void)kiln, KILN_THREADS_ < 32 ? KILN_THREADS_ : 32)

/* ---- Loops ---- */

#undef KILN_FOR
#undef KILN_FOR_BLOCKS
#undef KILN_FOR_THREADS
#undef KILN_FOR_THREADS_2D
#define KILN_FOR(i, n) \
    for (int64_t kiln_n_##i = (n), i = kiln_share_(kiln, kiln_n_##i, 0) + kiln_thread_id(), \
                 kiln_end_##i = kiln_share_(kiln, kiln_n_##i, 1); \
         i < kiln_end_##i; i += KILN_THREADS_)
#define KILN_FOR_BLOCKS(i, n) \
    for (int64_t kiln_end_##i = (n), i = kiln_block_id(); i < kiln_end_##i; i += kiln_block_count())

/* They count rounds, so that a loop of constant length unrolls in full. */
#define KILN_FOR_THREADS(i, n) \
    for (int64_t kiln_end_##i = kiln_rounds_(n), kiln_round_##i = 0, i = kiln_thread_id(); \
         kiln_round_##i < kiln_end_##i; kiln_round_##i++, i += KILN_THREADS_)
KILN_INLINE_ int64_t kiln_rounds_(int64_t n)
{
    const uint64_t total = n > 0 ? n : 0;
    return total / KILN_THREADS_ + ((uint32_t)kiln_thread_() < (uint32_t)(total % KILN_THREADS_));
}

/* `x` is what is left of the iteration's number, so that y * nx + x folds back to that. */
#define KILN_FOR_THREADS_2D(y, ny, x, nx) \
    for (int64_t kiln_n_##y = (ny), kiln_n_##x = (nx), kiln_round_##x = 0, \
                 kiln_end_##x = kiln_rounds_(kiln_n_##x > 0 ? kiln_n_##y * kiln_n_##x : 0), \
                 kiln_at_##x = kiln_thread_id(), y = kiln_rows_(kiln_at_##x, kiln_n_##x), \
                 x = kiln_at_##x - y * kiln_n_##x; \
         kiln_round_##x < kiln_end_##x; \
         kiln_round_##x++, kiln_at_##x += KILN_THREADS_, y += kiln_step_(x, kiln_n_##x), \
                 x = kiln_at_##x - y * kiln_n_##x)

/* n / nx for n up to KILN_THREADS_, which 32 bits can divide. */
KILN_INLINE_ int64_t kiln_rows_(uint32_t n, int64_t nx)
{
    return nx < 1 || nx > KILN_THREADS_ ? 0 : n / (uint32_t)nx;
}

/* How many rows lie between a thread's iteration in column x and its next. */
KILN_INLINE_ int64_t kiln_step_(int64_t x, int64_t nx)
{
    const int64_t rows = kiln_rows_(KILN_THREADS_, nx), columns = KILN_THREADS_ - rows * nx;
    return rows + (columns != 0 && x + columns >= nx);
}

/* ---- Memory ---- */

#undef KILN_SHARED
#undef KILN_PRIVATE
#undef KILN_AT
#undef kiln_barrier
#undef kiln_fence
#ifdef KILN_PACKED_ /* a build is repeated with this if the padding took it past 48 KiB */
#define KILN_SHARED __shared__
#else
#define KILN_SHARED __shared__ __align__(16) /* for loads of four floats */
#endif
#define KILN_PRIVATE(type, name, n) \
    KILN_TYPE_(type) kiln_private_##name[((n) + KILN_THREADS_ - 1) / KILN_THREADS_]
#define KILN_SLOT_(i) ((uint32_t)((i) - kiln_thread_()) / KILN_THREADS_)
#define KILN_AT(name, i) (kiln_private_##name[KILN_SLOT_(i)])
#define kiln_barrier() ((void)kiln, __syncthreads())
#define kiln_fence() __threadfence()

/* ---- Collectives ---- */

#undef kiln_block_sum
#undef kiln_block_min
#undef kiln_block_max
#undef kiln_block_scan
#undef kiln_block_broadcast
#undef kiln_warp_sum
#undef kiln_warp_min
#undef kiln_warp_max
#undef kiln_warp_scan
#undef kiln_warp_broadcast
#undef kiln_warp_shuffle_up
#undef kiln_warp_shuffle_down
#undef kiln_warp_shuffle_xor
#undef kiln_warp_ballot
#undef kiln_warp_all
#define kiln_block_sum(v) kiln_block_reduce_(kiln_add_(), +(v))
#define kiln_block_min(v) kiln_block_reduce_(kiln_min_(), +(v))
#define kiln_block_max(v) kiln_block_reduce_(kiln_max_(), +(v))
#define kiln_block_scan(v) kiln_block_scan_(+(v))
#define kiln_block_broadcast(v, thread) kiln_block_broadcast_(+(v), thread)
#define kiln_warp_sum(v) kiln_warp_reduce_(kiln_add_(), +(v))
#define kiln_warp_min(v) kiln_warp_reduce_(kiln_min_(), +(v))
#define kiln_warp_max(v) kiln_warp_reduce_(kiln_max_(), +(v))
#define kiln_warp_scan(v) kiln_warp_scan_(+(v))
#define kiln_warp_broadcast(v, lane) kiln_warp_take_(+(v), (lane) & 31)
#define kiln_warp_shuffle_up(v, n) kiln_warp_take_(+(v), kiln_lane_id() - (unsigned)(n))
#define kiln_warp_shuffle_down(v, n) kiln_warp_take_(+(v), kiln_lane_id() + (unsigned)(n))
#define kiln_warp_shuffle_xor(v, n) kiln_warp_take_(+(v), kiln_lane_id() ^ (n))
#define kiln_warp_ballot(condition) __ballot_sync(kiln_mask_(), (condition) ? 1 : 0)
#define kiln_warp_all(condition) ((int)(kiln_warp_ballot(!(condition)) == 0))
#undef kiln_warp_any
#define kiln_warp_any(condition) ((int)(kiln_warp_ballot(condition) != 0))

/* ---- Atomics: the same functions serve shared memory ---- */

#undef KILN_UPDATE_
#define KILN_UPDATE_(types, op, p, v, expected) \
    (kiln_update_<(op) & ~KILN_OP_PLAIN_, decltype(kiln_atomics_(p))>(p, v, expected))
template <int op, class Atomics, class T, class V, class E>
KILN_INLINE_ T kiln_update_(volatile T *p, V v, E expected)
{
    if constexpr (op == KILN_OP_ADD_) return Atomics::add(p, v);
    else if constexpr (op == KILN_OP_MIN_) return Atomics::min(p, v);
    else if constexpr (op == KILN_OP_MAX_) return Atomics::max(p, v);
    else if constexpr (op == KILN_OP_OR_) return Atomics::bit_or(p, v);
    else if constexpr (op == KILN_OP_AND_) return Atomics::bit_and(p, v);
    else if constexpr (op == KILN_OP_EXCHANGE_) return Atomics::exchange(p, v);
    else return Atomics::cas(p, expected, v);
}

/* ---- Errors ---- */

#undef kiln_raise
#define kiln_raise(code, a, b, c) kiln_raise_(kiln, code, a, b, c)

/* clang-format on */

#endif
