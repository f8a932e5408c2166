/* Kiln's kernel dialect: C11 and the names below. Kiln's front end knows them without this file,
 * which gives their meaning in a block of one thread: to readers, to editors, and to a compiler
 * that gets a source as it was written.
 *
 * A kernel's body runs once for each thread of each block. Helpers are static functions; one that
 * needs the grid, a parameter or a collective takes `kiln_context kiln` first. Names that start
 * with kiln_ or KILN_ are Kiln's, and any other is yours, even that of a C library function. */
#ifndef KILN_KERNEL_H
#define KILN_KERNEL_H

#include <stdbool.h>

#ifndef KILN_UNIT_ /* a run-time build has the parts pasted in front */
#include <kiln/detail/abi.h>
#include <kiln/detail/cpu_libc.h>
#include <kiln/detail/cpu_ops.h>
#include <kiln/detail/declare.h>
#endif

/* Which tier this is; all three are 0 in an ahead-of-time build, whose CPU is not known. They
 * guard intrinsics and the like. Declarations must not depend on them. */
#define KILN_ON_TCC 0 /* it is 1 only where the front end reads a source for libtcc */
#if defined(KILN_UNIT_) && !defined(__CUDACC_RTC__)
#define KILN_ON_NATIVE 1
#else
#define KILN_ON_NATIVE 0
#endif
#ifdef __CUDACC_RTC__ /* <kiln/detail/gpu_dialect.h> then replaces what is a CPU's own below */
#define KILN_ON_GPU 1
#else
#define KILN_ON_GPU 0
#endif

typedef const struct kiln_block_ *kiln_context;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarators */

/* ---- Declarations ---- */

/* KILN_KERNEL(name, arguments...) { body }, with 0 to 32 of the next four. */
#define KILN_KERNEL(name, ...)                                                                     \
    KILN_BODY_ void KILN_JOIN_(kiln_body_, name)(kiln_context kiln, ##__VA_ARGS__) /* NOLINT */

/* A device pointer, possibly null. */
#define KILN_IN(type, name) KILN_TYPE_(type) const *name
#define KILN_OUT(type, name) KILN_TYPE_(type) * name
#define KILN_INOUT(type, name) KILN_TYPE_(type) * name

/* A number or a struct, by value. */
#define KILN_VAL(type, name) KILN_TYPE_(type) name

/* Once a file, before their first use, up to 64 of the next three. */
#define KILN_PARAMS(...) enum { __VA_ARGS__ };

/* KILN_SCALAR(type, name, default) */
#define KILN_SCALAR(type, name, ...) KILN_ITEM_(type, name, , 0, = __VA_ARGS__)

/* An int32_t from 1 to max that sizes arrays. */
#define KILN_SIZE(name, value, max) KILN_ITEM_(int32_t, name, , (max), = (value))

/* Zero where not given. */
#define KILN_TABLE(type, name, capacity) KILN_ITEM_(type, name, [capacity], 0, )

/* A parameter: compiled in under RTC, read from memory without it. Never a constant expression. */
#define KILN_PARAM(name) KILN_PARAM_(name)

/* The constant expression for arrays that a KILN_SIZE sizes: its value if baked, else its max. */
#define KILN_EXTENT(name) KILN_EXTENT_(name)

/* What Kiln chooses where the grid says 0: threads a block, blocks a multiprocessor, blocks in
 * all. 0 leaves one to the device. A CPU passes over the second. */
#define KILN_BOUNDS(kernel, threads, min_blocks, forced_blocks)

/* ---- The position in the grid ---- */

#define kiln_block_id() (+kiln->kiln_id)       /* int64_t */
#define kiln_block_count() (+kiln->kiln_count) /* int64_t; the rest are int32_t */
#define kiln_thread_id() ((void)kiln, 0)
#define kiln_thread_count() ((void)kiln, 1)
#define kiln_warp_id() kiln_thread_id()
#define kiln_lane_id() kiln_thread_id()
#define kiln_warp_size() kiln_thread_count()

/* The launch's `index`, which picks one of several processors in constant memory. */
#define kiln_range_index() (+kiln->kiln_index)

/* ---- Loops ----
 *
 * Each is `for (int64_t i = 0; i < n; i++)` with the iterations shared out. They evaluate their
 * bounds once, allow `continue` but no other way out, and imply no barrier. */

#define KILN_SHARE_(i, n, align)                                                                   \
    for (int64_t kiln_n_##i = (n), i = kiln_share_(kiln, kiln_n_##i, 0, align),                    \
                 kiln_end_##i = kiln_share_(kiln, kiln_n_##i, 1, align);                           \
         i < kiln_end_##i; i++)

/* KILN_FOR shares them among all threads of the grid, and KILN_FOR_BLOCKS among its blocks. Each
 * block takes one contiguous run; but on a GPU, the blocks take turns in KILN_FOR_BLOCKS. */
#define KILN_FOR(i, n) KILN_SHARE_(i, n, 1)
#define KILN_FOR_BLOCKS(i, n) KILN_SHARE_(i, n, 0)

/* Iterations y * nx + x, and (z * ny + y) * nx + x, of KILN_FOR. */
#define KILN_FOR_2D(y, ny, x, nx)                                                                  \
    for (int64_t kiln_n_##y = (ny), kiln_n_##x = (nx), kiln_go_##x = kiln_n_##x > 0, y, x;         \
         kiln_go_##x; kiln_go_##x = 0)                                                             \
        KILN_FOR(kiln_at_##x, kiln_n_##y * kiln_n_##x)                                             \
            if (y = kiln_at_##x / kiln_n_##x, x = kiln_at_##x % kiln_n_##x, 0) {                   \
                (void)y, (void)x;                                                                  \
            } else
#define KILN_FOR_3D(z, nz, y, ny, x, nx)                                                           \
    for (int64_t kiln_n_##z = (nz), kiln_n_##y = (ny), kiln_go_##y = kiln_n_##y > 0, z, y;         \
         kiln_go_##y; kiln_go_##y = 0)                                                             \
        KILN_FOR_2D(kiln_row_##y, kiln_n_##z * kiln_n_##y, x, nx)                                  \
            if (z = kiln_row_##y / kiln_n_##y, y = kiln_row_##y % kiln_n_##y, 0) {                 \
                (void)z;                                                                           \
            } else

/* Among one block's threads: iteration i runs on thread i % kiln_thread_count(). */
#define KILN_FOR_THREADS(i, n)                                                                     \
    for (int64_t kiln_end_##i = (n), i = kiln_thread_id(); i < kiln_end_##i; i++)

/* Iteration y * nx + x of KILN_FOR_THREADS. */
#define KILN_FOR_THREADS_2D(y, ny, x, nx)                                                          \
    for (int64_t kiln_end_##y = (ny), kiln_end_##x = (nx), y = kiln_thread_id(); y < kiln_end_##y; \
         y++)                                                                                      \
        for (int64_t x = 0; x < kiln_end_##x; x++)

/* KILN_ONCE { ... } runs on thread 0 of the block. */
#define KILN_ONCE                                                                                  \
    if (kiln_thread_id()) {                                                                        \
    } else

/* ---- Memory ---- */

/* KILN_SHARED float tile[256]; is uninitialised, and shared by the block. */
#define KILN_SHARED __attribute__((__aligned__(64)))

/* One value for each of n iterations of the thread loops, kept across barriers. On a GPU they are
 * in registers if those loops are unrolled, as a few rounds of constant number are. */
#define KILN_PRIVATE(type, name, n) KILN_TYPE_(type) kiln_private_##name[n]
#define KILN_AT(name, i) (kiln_private_##name[i])

/* The start of the device's constant memory. */
#define KILN_CONSTANT(type) ((KILN_TYPE_(type) const *)kiln->kiln_constant)

/* The block's threads meet, and see each other's earlier writes. All of them must reach it, so it
 * stands in no KILN_FOR, thread loop or KILN_ONCE. The same holds for block collectives. A thread
 * that has returned no longer counts, and a shuffle from it gives 0; on a GPU that makes
 * collectives slower.
 *
 * On a CPU, the launch fails if threads wait at different barriers or, unless the block has one
 * thread, at one in a helper that recurses or is called through a pointer. */
#define kiln_barrier() ((void)kiln)

/* Orders this thread's writes for the whole grid. */
#define kiln_fence() kiln_fence_()

/* ---- Collectives, on 32- and 64-bit integers and floats ----
 *
 * Every thread gets a result, and no barrier is needed between calls. The scan is an exclusive
 * sum in thread order. They take none of a GPU's shared memory. The last warp may be short. */

#define kiln_block_sum(v) KILN_ALONE_(v, 1)
#define kiln_block_min(v) KILN_ALONE_(v, 1)
#define kiln_block_max(v) KILN_ALONE_(v, 1)
#define kiln_block_scan(v) KILN_ALONE_(v, 0)
#define kiln_block_broadcast(v, thread) ((void)(thread), KILN_ALONE_(v, 1))
#define kiln_warp_sum(v) kiln_block_sum(v)
#define kiln_warp_min(v) kiln_block_min(v)
#define kiln_warp_max(v) kiln_block_max(v)
#define kiln_warp_scan(v) kiln_block_scan(v)
#define kiln_warp_broadcast(v, lane) kiln_block_broadcast(v, lane)

/* The value of the lane `lane` % 32; of the lane n below or above; of the lane whose number differs
 * by the bits of n. Where there is no such lane, a thread keeps its own. */
#define kiln_warp_shuffle(v, lane) kiln_warp_broadcast(v, lane)
#define kiln_warp_shuffle_up(v, n) kiln_warp_broadcast(v, n)
#define kiln_warp_shuffle_down(v, n) kiln_warp_broadcast(v, n)
#define kiln_warp_shuffle_xor(v, n) kiln_warp_broadcast(v, n)

/* A uint32_t with a bit for each lane whose condition holds; whether any does; whether all do. */
#define kiln_warp_ballot(condition) ((void)kiln, (condition) ? 1U : 0U)
#define kiln_warp_any(condition) ((int)kiln_warp_ballot(condition))
#define kiln_warp_all(condition) kiln_warp_any(condition)

/* ---- Atomics: relaxed, and they return the old value ----
 *
 * On 32- and 64-bit integers, and all but `or` and `and` on floats. `min` and `max` pass over a
 * NaN as fmin does, and `cas` compares bits. Float sums keep subnormals, on a GPU too. */

#define kiln_atomic_add(p, v) KILN_UPDATE_(KILN_FOR_NUMBERS_, KILN_OP_ADD_, p, v, 0)
#define kiln_atomic_min(p, v) KILN_UPDATE_(KILN_FOR_NUMBERS_, KILN_OP_MIN_, p, v, 0)
#define kiln_atomic_max(p, v) KILN_UPDATE_(KILN_FOR_NUMBERS_, KILN_OP_MAX_, p, v, 0)
#define kiln_atomic_or(p, v) KILN_UPDATE_(KILN_FOR_INTEGERS_, KILN_OP_OR_, p, v, 0)
#define kiln_atomic_and(p, v) KILN_UPDATE_(KILN_FOR_INTEGERS_, KILN_OP_AND_, p, v, 0)
#define kiln_atomic_exchange(p, v) KILN_UPDATE_(KILN_FOR_NUMBERS_, KILN_OP_EXCHANGE_, p, v, 0)
#define kiln_atomic_cas(p, old, v) KILN_UPDATE_(KILN_FOR_NUMBERS_, KILN_OP_CAS_, p, v, old)

/* For KILN_SHARED memory. On a CPU they are plain operations. */
#define kiln_shared_atomic_add(p, v)                                                               \
    KILN_UPDATE_(KILN_FOR_NUMBERS_, KILN_OP_PLAIN_ + KILN_OP_ADD_, p, v, 0)
#define kiln_shared_atomic_min(p, v)                                                               \
    KILN_UPDATE_(KILN_FOR_NUMBERS_, KILN_OP_PLAIN_ + KILN_OP_MIN_, p, v, 0)
#define kiln_shared_atomic_max(p, v)                                                               \
    KILN_UPDATE_(KILN_FOR_NUMBERS_, KILN_OP_PLAIN_ + KILN_OP_MAX_, p, v, 0)
#define kiln_shared_atomic_or(p, v)                                                                \
    KILN_UPDATE_(KILN_FOR_INTEGERS_, KILN_OP_PLAIN_ + KILN_OP_OR_, p, v, 0)
#define kiln_shared_atomic_and(p, v)                                                               \
    KILN_UPDATE_(KILN_FOR_INTEGERS_, KILN_OP_PLAIN_ + KILN_OP_AND_, p, v, 0)
#define kiln_shared_atomic_exchange(p, v)                                                          \
    KILN_UPDATE_(KILN_FOR_NUMBERS_, KILN_OP_PLAIN_ + KILN_OP_EXCHANGE_, p, v, 0)
#define kiln_shared_atomic_cas(p, old, v)                                                          \
    KILN_UPDATE_(KILN_FOR_NUMBERS_, KILN_OP_PLAIN_ + KILN_OP_CAS_, p, v, old)

/* ---- Errors ---- */

/* Reports a code and three int64_t values to the host's next sync, and goes on. */
#define kiln_raise(code, a, b, c) KILN_RAISE_(code, a, b, c)

/* NOLINTEND(bugprone-macro-parentheses) */

/* POSIX's constants, which strict C leaves out. */
#ifndef M_PI
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif

#endif
