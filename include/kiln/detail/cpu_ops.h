/* Loop shares, atomics and collectives on a CPU. Part of <kiln/kernel.h>; not for users.
 *
 * gcc and clang inline these functions. libtcc's code calls the library's copies. */
#ifndef KILN_DETAIL_CPU_OPS_H
#define KILN_DETAIL_CPU_OPS_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

#define KILN_FOR_INTEGERS_(f) int: f##i32_, unsigned: f##u32_, long: f##i64_, \
    unsigned long: f##u64_, long long: f##i64_, unsigned long long: f##u64_
#define KILN_FOR_NUMBERS_(f) KILN_FOR_INTEGERS_(f), float: f##f32_, double: f##f64_

#define KILN_UPDATE_(types, op, p, v, expected) \
    _Generic(*(p), types(kiln_update_))(op, (void *)(p), v, expected)
#define KILN_ALONE_(v, keep) _Generic((v) + 0, KILN_FOR_NUMBERS_(kiln_alone_))(kiln, v, keep)

#ifndef __CUDACC_RTC__

#define KILN_INLINE_ __attribute__((__unused__)) static inline

/* kiln_update_*() applies `op` to *target and returns the old value. `bits` is the unsigned type
 * of the same width, in which integer sums wrap and by which floats are compared and stored.
 *
 * kiln_alone_*() is a collective among one thread: its own value, or the empty sum. */
#define KILN_OPS_(suffix, type, bits, is_real) \
    KILN_INLINE_ type kiln_update_##suffix(int op, void *target, type value, type expected) \
    { \
        union { type number; bits raw; } old, given = {value}, wanted = {expected}, next; \
        const int plain = op & KILN_OP_PLAIN_, kind = op & ~KILN_OP_PLAIN_; \
        if (!plain && kind == KILN_OP_ADD_ && !(is_real)) \
            return (type)__atomic_fetch_add((bits *)target, given.raw, __ATOMIC_RELAXED); \
        if (plain) \
            old.number = *(type *)target; \
        else \
            old.raw = __atomic_load_n((bits *)target, __ATOMIC_RELAXED); \
        do { \
            const int old_is_nan = __builtin_isnan((double)old.number); \
            next = given; \
            if (kind == KILN_OP_ADD_ && (is_real)) \
                next.number = old.number + value; \
            else if (kind == KILN_OP_ADD_) \
                next.raw += old.raw; \
            else if (kind == KILN_OP_OR_) \
                next.raw |= old.raw; \
            else if (kind == KILN_OP_AND_) \
                next.raw &= old.raw; \
            else if ((kind == KILN_OP_MIN_ && !(value < old.number) && !old_is_nan) || \
                     (kind == KILN_OP_MAX_ && !(value > old.number) && !old_is_nan) || \
                     (kind == KILN_OP_CAS_ && old.raw != wanted.raw)) \
                next = old; \
            if (plain) \
                *(type *)target = next.number; \
        } while (!plain && next.raw != old.raw && \
                 !__atomic_compare_exchange_n((bits *)target, &old.raw, next.raw, 1, \
                                              __ATOMIC_RELAXED, __ATOMIC_RELAXED)); \
        return old.number; \
    } \
    KILN_INLINE_ type kiln_alone_##suffix(const struct kiln_block_ *block, type value, int keep) \
    { \
        (void)block; \
        return keep ? value : 0; \
    }
KILN_OPS_(i32_, int32_t, uint32_t, 0)
KILN_OPS_(u32_, uint32_t, uint32_t, 0)
KILN_OPS_(f32_, float, uint32_t, 1)
KILN_OPS_(i64_, int64_t, uint64_t, 0)
KILN_OPS_(u64_, uint64_t, uint64_t, 0)
KILN_OPS_(f64_, double, uint64_t, 1)

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* Where the share of n iterations starts for this block (edge 0) or the next (edge 1). The
 * remainder is spread evenly, so that a few costly iterations do not all fall to one worker. With
 * `align`, the shares of a long loop are whole vectors, so no cache line is written by two either;
 * and whole turns of four vectors where a remainder would be much of a share. */
KILN_INLINE_ int64_t kiln_share_(const struct kiln_block_ *block, int64_t n, int64_t edge,
                                 int align)
{
    const uint64_t total = n > 0 ? (uint64_t)n : 0, count = (uint64_t)block->kiln_count;
    const uint64_t id = (uint64_t)(block->kiln_id + edge), each = total / count;
    const uint64_t start = each * id + (total % count * (id * block->kiln_step >> 31) >> 32);
    const uint64_t grain = total >= 16384 && each < 65536 ? 64 : 16;
    return (int64_t)(align && total >= 1024 && id < count ? start & -grain : start);
}

/* Cold, so that a check which never fails is a branch that is not taken, and spills nothing. */
#define KILN_RAISE_(code, a, b, c) kiln_raise_(kiln, code, a, b, c)
__attribute__((__unused__, __cold__, __noinline__)) static void
kiln_raise_(const struct kiln_block_ *block, int64_t code, int64_t a, int64_t b, int64_t c)
{
    const int64_t values[] = {code, a, b, c};
    block->kiln_report(block->kiln_sink, block->kiln_id, values, 0);
}

/* The block is the entry point's own copy. */
__attribute__((__unused__, __cold__, __noinline__)) static void
kiln_fail_(const struct kiln_block_ *block, const char *failure)
{
    block->kiln_report(block->kiln_sink, block->kiln_id, 0, failure);
    ((struct kiln_block_ *)(uintptr_t)block)->kiln_failed = 1;
}

KILN_INLINE_ int kiln_lacks_stack_(const struct kiln_block_ *block, int64_t bytes)
{
    return (uintptr_t)__builtin_frame_address(0) < block->kiln_floor + (uintptr_t)bytes;
}

KILN_INLINE_ void kiln_fence_(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#endif
#endif
