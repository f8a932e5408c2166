/* The parts of <kiln/kernel.h> that expand otherwise under `check=on`. It follows that file in a
 * unit. Not for users.
 *
 * The front end's loops over threads tell the library by themselves which thread runs. The macros
 * here are for blocks of one thread: they tell which of a GPU's threads would run each iteration.
 */
#ifndef KILN_DETAIL_CHECK_DIALECT_H
#define KILN_DETAIL_CHECK_DIALECT_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarators */

/* What it guards, such as intrinsics, a GPU does not run and the hooks may not see. */
#undef KILN_ON_NATIVE
#define KILN_ON_NATIVE 0

/* gcc has no hook for a struct that a call takes from memory or returns into it, so all calls are
 * inlined. */
#undef KILN_BODY_
#ifdef __clang__
#define KILN_BODY_ static
#else
#define KILN_BODY_ __attribute__((__noinline__, __flatten__)) static
#endif

/* ---- Threads ---- */

#undef kiln_thread_id
#undef kiln_thread_count
#define kiln_thread_id() ((void)kiln, kiln_note_(KILN_NOTE_THREAD_, 0), 0)
#define kiln_thread_count() ((void)kiln, kiln_note_(KILN_NOTE_THREAD_, 0), 1)

KILN_INLINE_ void kiln_leave_(const int64_t *unused)
{
    kiln_note_(KILN_NOTE_LEAVE_, 0);
}

/* A declarator for a loop's head. The loop is left when it ends, however it does. */
#define KILN_INSIDE_(id, n) \
    kiln_inside_##id __attribute__((__cleanup__(kiln_leave_))) = \
        ((void)kiln, kiln_note_(KILN_NOTE_ENTER_, n))
#define KILN_STEP_(i) kiln_note_(KILN_NOTE_STEP_, i)

#undef KILN_FOR
#undef KILN_FOR_THREADS
#undef KILN_FOR_THREADS_2D
#define KILN_FOR(i, n) \
    for (int64_t kiln_n_##i = (n), kiln_start_##i = kiln_share_(kiln, kiln_n_##i, 0, 1), \
                 kiln_end_##i = kiln_share_(kiln, kiln_n_##i, 1, 1), i = kiln_start_##i, \
                 KILN_INSIDE_(i, kiln_n_##i); \
         i < kiln_end_##i && KILN_STEP_(i - kiln_start_##i); i++)
#define KILN_FOR_THREADS(i, n) \
    for (int64_t kiln_end_##i = (n), i = 0, KILN_INSIDE_(i, kiln_end_##i); \
         i < kiln_end_##i && KILN_STEP_(i); i++)
#define KILN_FOR_THREADS_2D(y, ny, x, nx) \
    for (int64_t kiln_end_##y = (ny), kiln_end_##x = (nx), y = 0, \
                 KILN_INSIDE_(y, kiln_end_##y * kiln_end_##x); y < kiln_end_##y; y++) \
        for (int64_t x = 0; x < kiln_end_##x && KILN_STEP_(y * kiln_end_##x + x); x++)

/* In a source that is compiled as it was written, KILN_ONCE just asks for the thread's number. */
#undef KILN_ONCE_BRACE_
#define KILN_ONCE_BRACE_ { const int64_t KILN_INSIDE_(once, 0);

/* ---- Memory ---- */

/* Static, as on a GPU, since a device runs one block at a time. The library finds the variables by
 * their symbols, behind this label, and the alignment leaves a gap after each. */
__asm__(".pushsection .bss\n" /* so that other variables come first */
        ".section .bss.kiln_shared, \"aw\", %nobits\n"
        "kiln_shared_start_: .zero 1\n"
        ".popsection\n");
#undef KILN_SHARED
#define KILN_SHARED \
    static __attribute__((__section__(".bss.kiln_shared"), __aligned__(65536), __used__))

#define kiln_room_(rooms, which, ...) \
    (kiln_note_(KILN_NOTE_ROOM_, (intptr_t)((struct kiln_room_ *)(rooms) + (which))), kiln_room_(rooms, which, __VA_ARGS__))

/* In brackets, clang would let the index reach one past the end. */
#undef KILN_AT
#define KILN_AT(name, i) kiln_private_##name[i]

#undef kiln_barrier
#undef kiln_fence
#define kiln_barrier() ((void)kiln, (void)kiln_note_(KILN_NOTE_BARRIER_, 0))
#define kiln_fence() ((void)kiln_note_(KILN_NOTE_FENCE_, 0), kiln_fence_())

#undef memcpy
#undef memmove
#undef memset
#define memcpy(...) __wrap_memmove(__VA_ARGS__)
#define memmove(...) __wrap_memmove(__VA_ARGS__)
#define memset(...) __wrap_memset(__VA_ARGS__)
#define memcmp(...) __wrap_memcmp(__VA_ARGS__)

#define KILN_RESULT_(type, p) ((type *)kiln_touch_(p, sizeof(type), KILN_TOUCH_WRITE_))
#define frexp(x, p) frexp(x, KILN_RESULT_(int, p))
#define frexpf(x, p) frexpf(x, KILN_RESULT_(int, p))
#define modf(x, p) modf(x, KILN_RESULT_(double, p))
#define modff(x, p) modff(x, KILN_RESULT_(float, p))
#define remquo(x, y, p) remquo(x, y, KILN_RESULT_(int, p))
#define remquof(x, y, p) remquof(x, y, KILN_RESULT_(int, p))

/* ---- Collectives: a block's are barriers too, once their operand is known ---- */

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
#define KILN_TOGETHER_(v, keep) \
    ({ \
        __auto_type kiln_result = KILN_ALONE_(v, keep); \
        kiln_note_(KILN_NOTE_COLLECTIVE_, keep); \
        kiln_result; \
    })
#define kiln_block_sum(v) KILN_TOGETHER_(v, 1)
#define kiln_block_min(v) KILN_TOGETHER_(v, 1)
#define kiln_block_max(v) KILN_TOGETHER_(v, 1)
#define kiln_block_scan(v) KILN_TOGETHER_(v, 0)
#define kiln_block_broadcast(v, thread) ((void)(thread), KILN_TOGETHER_(v, 1))
#define kiln_warp_sum(v) KILN_ALONE_(v, 1)
#define kiln_warp_min(v) KILN_ALONE_(v, 1)
#define kiln_warp_max(v) KILN_ALONE_(v, 1)
#define kiln_warp_scan(v) ((void)kiln_thread_id(), KILN_ALONE_(v, 0))
#define kiln_warp_broadcast(v, lane) ((void)(lane), KILN_ALONE_(v, 1))

/* ---- Atomics ---- */

#define KILN_HOW_(op) \
    ((op) == KILN_OP_ADD_ ? KILN_TOUCH_ADD_ \
     : (op) == KILN_OP_EXCHANGE_ ? KILN_TOUCH_EXCHANGE_ : KILN_TOUCH_UPDATE_)

/* The operands come first, as they may read what the atomic then changes. */
#undef KILN_UPDATE_
#define KILN_UPDATE_(types, op, p, v, expected) \
    ({ \
        __auto_type kiln_target = (p); \
        const __typeof__(*kiln_target + 0) kiln_value = (v), kiln_expected = (expected); \
        kiln_touch_(kiln_target, sizeof *kiln_target, \
                    KILN_HOW_((op) & ~KILN_OP_PLAIN_) + \
                        ((op) & KILN_OP_PLAIN_ ? KILN_TOUCH_OF_BLOCK_ : 0)); \
        _Generic(*kiln_target, types(kiln_update_))(op, (void *)kiln_target, kiln_value, \
                                                    kiln_expected); \
    })

/* ---- Printing ---- */

#undef printf
#undef putchar
#define printf(...) (kiln_is_silent_() ? snprintf(0, 0, __VA_ARGS__) : printf(__VA_ARGS__))
#define puts(text) (kiln_is_silent_() ? ((void)(text), 1) : puts(text))
#define putchar(c) (kiln_is_silent_() ? (unsigned char)(c) : putchar(c))

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
