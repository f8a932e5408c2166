/* Loop shares, collectives, atomics and errors on a GPU. Not for users.
 *
 * A build is for one number of threads a block, KILN_THREADS_, which need not fill its last warp.
 */
#ifndef KILN_DETAIL_GPU_OPS_H
#define KILN_DETAIL_GPU_OPS_H

/* clang-format off */

/* The range lets the compiler fold i / KILN_THREADS_, which keeps KILN_PRIVATE in registers. */
KILN_INLINE_ int32_t kiln_thread_()
{
    __builtin_assume(threadIdx.x < KILN_THREADS_);
    return KILN_THREADS_ & (KILN_THREADS_ - 1) ? threadIdx.x : threadIdx.x % KILN_THREADS_;
}

/* Where the share of n iterations starts for this block (edge 0) or the next (edge 1): on a whole
 * round of its threads. Contiguous shares give the loop a constant stride, so that it unrolls into
 * loads at fixed offsets. */
KILN_INLINE_ int64_t kiln_share_(const struct kiln_block_ *block, int64_t n, uint32_t edge)
{
    const uint64_t total = n > 0 ? n : 0, rounds = (total + KILN_THREADS_ - 1) / KILN_THREADS_;
    const uint64_t start = __umul64hi(2 * rounds, (blockIdx.x + edge) * block->kiln_step);
    return (int64_t)(start < rounds ? start * KILN_THREADS_ : total);
}

/* The report, if this thread is the first to have one; else null. */
KILN_INLINE_ kiln_gpu_report_ *kiln_open_report_(const struct kiln_block_ *block)
{
    const kiln_gpu_launch_ *launch = (const kiln_gpu_launch_ *)block->kiln_sink;
    if (atomicMax((unsigned long long *)launch->gate, launch->serial) >= launch->first_serial)
        return nullptr;
    launch->report->serial = launch->serial;
    launch->report->kernel = launch->kernel;
    launch->report->block = blockIdx.x;
    launch->report->failure[0] = 0;
    return launch->report;
}

KILN_INLINE_ void kiln_raise_(const struct kiln_block_ *block, int64_t code, int64_t a, int64_t b,
                              int64_t c)
{
    if (kiln_gpu_report_ *report = kiln_open_report_(block))
        report->values[0] = code, report->values[1] = a, report->values[2] = b, report->values[3] = c;
}

KILN_INLINE_ void kiln_fail_(const struct kiln_block_ *block, const char *failure)
{
    if (kiln_gpu_report_ *report = kiln_open_report_(block)) {
        size_t length = 0;
#pragma unroll 1
        for (; failure[length] && length + 1 < sizeof report->failure; length++)
            report->failure[length] = failure[length];
        report->failure[length] = 0;
    }
    ((struct kiln_block_ *)block)->kiln_failed = 1;
}

/* ---- Operations: min and max pass over a NaN ---- */

struct kiln_add_ { template <class T> KILN_INLINE_ T of(T a, T b) { return a + b; } };
struct kiln_min_ { template <class T> KILN_INLINE_ T of(T a, T b) { return b < a || a != a ? b : a; } };
struct kiln_max_ { template <class T> KILN_INLINE_ T of(T a, T b) { return b > a || a != a ? b : a; } };

/* ---- Collectives ---- */

enum { kiln_warps_ = (KILN_THREADS_ + 31) / 32 };
extern __shared__ uint64_t kiln_scratch_[];

/* How many lanes this warp has, and which. */
KILN_INLINE_ int kiln_lanes_()
{
    return KILN_THREADS_ % 32 && kiln_thread_() / 32 == kiln_warps_ - 1 ? KILN_THREADS_ % 32 : 32;
}
KILN_INLINE_ unsigned kiln_mask_() { return ~0U >> (32 - kiln_lanes_()); }

template <class T> KILN_INLINE_ T kiln_warp_broadcast_(T value, int lane)
{
    return __shfl_sync(kiln_mask_(), value, lane);
}

template <class T> KILN_INLINE_ T kiln_warp_take_(T value, unsigned lane)
{
    return kiln_warp_broadcast_(value, lane < kiln_lanes_() ? lane : kiln_thread_() % 32);
}

template <class Op, class T> KILN_INLINE_ T kiln_warp_reduce_(Op, T value)
{
    const int lane = kiln_thread_() % 32;
#pragma unroll
    for (int step = 16; step > 0; step /= 2) {
        const T other = __shfl_down_sync(kiln_mask_(), value, step);
        if (KILN_THREADS_ % 32 == 0 || lane + step < kiln_lanes_())
            value = Op::of(value, other);
    }
    return kiln_warp_broadcast_(value, 0);
}

#if __CUDA_ARCH__ >= 800
#define KILN_REDUX_(op, type) \
    KILN_INLINE_ type kiln_warp_reduce_(kiln_##op##_, type value) \
    { \
        return __reduce_##op##_sync(kiln_mask_(), value); \
    }
KILN_REDUX_(add, int) KILN_REDUX_(min, int) KILN_REDUX_(max, int)
KILN_REDUX_(add, unsigned) KILN_REDUX_(min, unsigned) KILN_REDUX_(max, unsigned)
#endif

template <class T> KILN_INLINE_ T kiln_warp_inclusive_(T value)
{
#pragma unroll
    for (int step = 1; step < 32; step *= 2) {
        const T other = __shfl_up_sync(kiln_mask_(), value, step);
        if (kiln_thread_() % 32 >= step)
            value = other + value;
    }
    return value;
}

/* By a shift, since a subtraction would round. */
template <class T> KILN_INLINE_ T kiln_warp_exclusive_(T inclusive)
{
    const T before = __shfl_up_sync(kiln_mask_(), inclusive, 1);
    return kiln_thread_() % 32 ? before : 0;
}

template <class T> KILN_INLINE_ T kiln_warp_scan_(T value)
{
    return kiln_warp_exclusive_(kiln_warp_inclusive_(value));
}

/* The first barrier waits for those who still read the last collective's values. */
template <class T> KILN_INLINE_ const T *kiln_publish_(bool writes, int slot, T value)
{
    __syncthreads();
    if (writes)
        ((T *)kiln_scratch_)[slot] = value;
    __syncthreads();
    return (const T *)kiln_scratch_;
}

template <class T> KILN_INLINE_ T kiln_block_broadcast_(T value, int thread)
{
    return *kiln_publish_(kiln_thread_() == thread, 0, value);
}

template <class Op, class T> KILN_INLINE_ T kiln_block_reduce_(Op op, T value)
{
    const T *warps = kiln_publish_(kiln_thread_() % 32 == 0, kiln_thread_() / 32,
                                   kiln_warp_reduce_(op, value));
    T result = warps[0];
#pragma unroll
    for (int warp = 1; warp < kiln_warps_; warp++)
        result = Op::of(result, warps[warp]);
    return result;
}

template <class T> KILN_INLINE_ T kiln_block_scan_(T value)
{
    const T inclusive = kiln_warp_inclusive_(value);
    const T *warps = kiln_publish_(kiln_thread_() % 32 == 31, kiln_thread_() / 32, inclusive);
    T before = 0;
#pragma unroll
    for (int warp = 0; warp < kiln_warps_ - 1; warp++)
        if (warp < kiln_thread_() / 32)
            before += warps[warp];
    return before + kiln_warp_exclusive_(inclusive);
}

/* ---- Atomics ---- */

template <class To, class From> KILN_INLINE_ To kiln_cast_(From from)
{
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

/* `Word` is CUDA's type for the same values as T, and `Bits` the unsigned one of that width. */
template <class T, class Word, class Bits> struct kiln_integer_atomics_ {
    KILN_INLINE_ T add(volatile T *p, T v) { return atomicAdd((Bits *)p, (Bits)v); }
    KILN_INLINE_ T min(volatile T *p, T v) { return atomicMin((Word *)p, (Word)v); }
    KILN_INLINE_ T max(volatile T *p, T v) { return atomicMax((Word *)p, (Word)v); }
    KILN_INLINE_ T bit_or(volatile T *p, T v) { return atomicOr((Bits *)p, (Bits)v); }
    KILN_INLINE_ T bit_and(volatile T *p, T v) { return atomicAnd((Bits *)p, (Bits)v); }
    KILN_INLINE_ T exchange(volatile T *p, T v) { return atomicExch((Bits *)p, (Bits)v); }
    KILN_INLINE_ T cas(volatile T *p, T old, T v) { return atomicCAS((Bits *)p, (Bits)old, (Bits)v); }
};

template <class T, class Bits> struct kiln_real_atomics_ {
    KILN_INLINE_ T exchange(volatile T *p, T v)
    {
        return kiln_cast_<T>(atomicExch((Bits *)p, kiln_cast_<Bits>(v)));
    }
    KILN_INLINE_ T cas(volatile T *p, T old, T v)
    {
        return kiln_cast_<T>(atomicCAS((Bits *)p, kiln_cast_<Bits>(old), kiln_cast_<Bits>(v)));
    }
    template <class Op> KILN_INLINE_ T update(Op, volatile T *p, T v)
    {
        for (Bits old = *(volatile Bits *)p;;) {
            const Bits next = kiln_cast_<Bits>(Op::of(kiln_cast_<T>(old), v));
            const Bits found = next == old ? old : atomicCAS((Bits *)p, old, next);
            if (found == old)
                return kiln_cast_<T>(old);
            old = found;
        }
    }
    /* The hardware's float sum flushes subnormals to zero. None can count beside a large `v`. */
    KILN_INLINE_ T add(volatile T *p, T v)
    {
        if constexpr (sizeof v == sizeof(float))
            return fabsf(v) < 0x1p-100f ? update(kiln_add_(), p, v) : atomicAdd((T *)p, v);
        else if constexpr (__CUDA_ARCH__ < 600) /* which has no sum of doubles */
            return update(kiln_add_(), p, v);
        else
            return atomicAdd((T *)p, v);
    }
    KILN_INLINE_ T min(volatile T *p, T v) { return update(kiln_min_(), p, v); }
    KILN_INLINE_ T max(volatile T *p, T v) { return update(kiln_max_(), p, v); }
};

/* Never called: its result's type holds the atomics of its argument's. */
kiln_integer_atomics_<int, int, unsigned> kiln_atomics_(volatile int *);
kiln_integer_atomics_<unsigned, unsigned, unsigned> kiln_atomics_(volatile unsigned *);
kiln_real_atomics_<float, unsigned> kiln_atomics_(volatile float *);
kiln_real_atomics_<double, unsigned long long> kiln_atomics_(volatile double *);
#define KILN_WIDE_ATOMICS_(type, word) \
    kiln_integer_atomics_<type, word, unsigned long long> kiln_atomics_(volatile type *);
KILN_WIDE_ATOMICS_(long, long long) KILN_WIDE_ATOMICS_(unsigned long, unsigned long long)
KILN_WIDE_ATOMICS_(long long, long long) KILN_WIDE_ATOMICS_(unsigned long long, unsigned long long)

/* clang-format on */

#endif
