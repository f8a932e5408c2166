/* The dialect with a fiber for each thread, so that a C compiler can run a kernel as it was
 * written. It shares nothing with the front end. Collectives follow a GPU's shuffles step by step.
 */
#ifndef KILN_TESTS_THREADS_FIBERS_H
#define KILN_TESTS_THREADS_FIBERS_H

#include <kiln/kernel.h>
#include <setjmp.h>
#include <stdlib.h>
#include <ucontext.h>

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

enum standing { RUNS, AT_WARP_CALL, AT_BARRIER, HAS_RETURNED };

static struct fiber {
    enum standing standing;
    bool has_started;
    jmp_buf place;
    uint64_t offer;
} fibers[1024];
static jmp_buf scheduler;
static int fiber_count, fiber;
static void (*fiber_body)(void);

static inline void fiber_wait(enum standing standing)
{
    fibers[fiber].standing = standing;
    if (!_setjmp(fibers[fiber].place))
        _longjmp(scheduler, 1);
}

static inline void fiber_main(void)
{
    fiber_body();
    fiber_wait(HAS_RETURNED);
}

static inline void fiber_resume(void)
{
    static char stacks[1024][1 << 16];
    ucontext_t start;
    if (_setjmp(scheduler))
        return;
    if (fibers[fiber].has_started)
        _longjmp(fibers[fiber].place, 1);
    fibers[fiber].has_started = true;
    getcontext(&start);
    start.uc_stack = (stack_t){.ss_sp = stacks[fiber], .ss_size = sizeof stacks[0]};
    makecontext(&start, fiber_main, 0);
    setcontext(&start);
}

/* The last thread runs first, unlike Kiln's, so that a race in a test shows. */
static inline void fibers_run_block(int threads, void (*body)(void))
{
    memset(fibers, 0, sizeof fibers);
    fiber_count = threads;
    fiber_body = body;
    for (bool goes_on = true; goes_on;) {
        enum standing least = HAS_RETURNED;
        for (fiber = threads - 1; fiber >= 0; fiber--) {
            if (fibers[fiber].standing == RUNS)
                fiber_resume();
            least = fibers[fiber].standing < least ? fibers[fiber].standing : least;
        }
        goes_on = least != HAS_RETURNED;
        for (int i = 0; i < threads && goes_on; i++)
            fibers[i].standing = fibers[i].standing == least ? RUNS : fibers[i].standing;
    }
}

static inline bool is_present(int thread)
{
    return thread >= 0 && thread < fiber_count && fibers[thread].standing != HAS_RETURNED;
}

/* Gives `result`, in which OF(thread) is that thread's v, and `base` the warp's first thread. */
#define TOGETHER(standing, v, ...) \
    ({ \
        __auto_type result = +(v); \
        const int base = fiber / 32 * 32; \
        memcpy(&fibers[fiber].offer, &result, sizeof result); \
        fiber_wait(standing); \
        __VA_ARGS__; \
        fiber_wait(standing); \
        result; \
    })
#define OF(thread) (*(__typeof__(result) *)&fibers[thread].offer)
#define ADD(a, b) ((a) + (b))
#define LESSER(a, b) ((b) < (a) || (a) != (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) || (a) != (a) ? (b) : (a))

/* Sets lanes[0], and `has` says whether any lane is present. */
#define REDUCE_WARP(join, first) \
    __typeof__(result) lanes[32]; \
    bool has[32]; \
    for (int l = 0; l < 32; l++) lanes[l] = (has[l] = is_present(first + l)) ? OF(first + l) : 0; \
    for (int step = 16; step > 0; step /= 2) \
        for (int l = 0; l + step < 32; l++) \
            if (has[l + step]) lanes[l] = has[l] ? join(lanes[l], lanes[l + step]) : lanes[l + step], has[l] = true
#define SCAN_WARP(first) \
    __typeof__(result) lanes[32], old[32]; \
    for (int l = 0; l < 32; l++) lanes[l] = is_present(first + l) ? OF(first + l) : 0; \
    for (int step = 1; step < 32; step *= 2) { \
        memcpy(old, lanes, sizeof old); \
        for (int l = step; l < 32; l++) lanes[l] = old[l - step] + old[l]; \
    }
#define REDUCE_BLOCK(join, v) TOGETHER(AT_BARRIER, v, \
    for (int first = 0, seen = 0; first < fiber_count; first += 32) { \
        REDUCE_WARP(join, first); \
        if (has[0]) result = seen++ ? join(result, lanes[0]) : lanes[0]; \
    })
#define TAKE(v, lane) ({ const int from = (lane); TOGETHER(AT_WARP_CALL, v, if (from >= 0 && from < 32 && base + from < fiber_count) result = is_present(base + from) ? OF(base + from) : 0); })

#undef kiln_thread_id
#undef kiln_thread_count
#undef kiln_warp_id
#undef kiln_lane_id
#undef KILN_FOR
#undef KILN_FOR_THREADS
#undef KILN_FOR_THREADS_2D
#undef KILN_SHARED
#undef kiln_barrier
#undef kiln_block_sum
#undef kiln_block_min
#undef kiln_block_max
#undef kiln_block_scan
#undef kiln_warp_sum
#undef kiln_warp_min
#undef kiln_warp_max
#undef kiln_warp_scan
#undef kiln_warp_broadcast
#undef kiln_warp_shuffle_up
#undef kiln_warp_shuffle_down
#undef kiln_warp_shuffle_xor
#undef kiln_warp_ballot
#undef kiln_warp_any
#undef kiln_warp_all
#define kiln_thread_id() (+fiber)
#define kiln_thread_count() (+fiber_count)
#define kiln_warp_id() (fiber / 32)
#define kiln_lane_id() (fiber % 32)
#define KILN_FOR(i, n) \
    for (int64_t i = kiln_share_(kiln, n, 0, 1) + fiber, end_##i = kiln_share_(kiln, n, 1, 1); i < end_##i; i += fiber_count)
#define KILN_FOR_THREADS(i, n) for (int64_t i = fiber, end_##i = (n); i < end_##i; i += fiber_count)
#define KILN_FOR_THREADS_2D(y, ny, x, nx) \
    for (int64_t at = fiber, columns = (nx), end = (ny) * columns, y, x; at < end && (y = at / columns, x = at % columns, 1); at += fiber_count)
#define KILN_SHARED static
#define kiln_barrier() fiber_wait(AT_BARRIER)
#define kiln_block_sum(v) REDUCE_BLOCK(ADD, v)
#define kiln_block_min(v) REDUCE_BLOCK(LESSER, v)
#define kiln_block_max(v) REDUCE_BLOCK(GREATER, v)
#define kiln_block_scan(v) TOGETHER(AT_BARRIER, v, result = 0; \
    for (int first = 0; first <= base; first += 32) { \
        SCAN_WARP(first) \
        result += first < base ? lanes[31] : fiber > base ? lanes[fiber - base - 1] : 0; \
    })
#define kiln_warp_sum(v) TOGETHER(AT_WARP_CALL, v, REDUCE_WARP(ADD, base); result = lanes[0])
#define kiln_warp_min(v) TOGETHER(AT_WARP_CALL, v, REDUCE_WARP(LESSER, base); result = lanes[0])
#define kiln_warp_max(v) TOGETHER(AT_WARP_CALL, v, REDUCE_WARP(GREATER, base); result = lanes[0])
#define kiln_warp_scan(v) TOGETHER(AT_WARP_CALL, v, SCAN_WARP(base) result = fiber > base ? lanes[fiber - base - 1] : 0)
#define kiln_warp_broadcast(v, lane) TAKE(v, (lane) & 31)
#define kiln_warp_shuffle_up(v, n) TAKE(v, fiber % 32 - (n))
#define kiln_warp_shuffle_down(v, n) TAKE(v, fiber % 32 + (n))
#define kiln_warp_shuffle_xor(v, n) TAKE(v, fiber % 32 ^ (n))
#define kiln_warp_ballot(condition) TOGETHER(AT_WARP_CALL, (condition) ? 1U : 0U, result = 0; \
    for (int l = 0; l < 32; l++) result |= (is_present(base + l) ? OF(base + l) : 0) << l)
#define kiln_warp_any(condition) (kiln_warp_ballot(condition) != 0)
#define kiln_warp_all(condition) (kiln_warp_ballot(!(condition)) == 0)

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
