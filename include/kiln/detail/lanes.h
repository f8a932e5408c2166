/* What the front end's vector code calls. It follows meanings.h and lane_targets.h, and gives each
 * lane the result that meanings.h gives a thread. Not for users.
 *
 * Values of 8 and 16 bits are held in 32. A function from 32 to 64 bits takes the number of the
 * half that it converts, and one the other way takes both halves. */
#ifndef KILN_DETAIL_LANES_H
#define KILN_DETAIL_LANES_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and operators */

#ifdef __clang__ /* which would else split 512 bits in two */
#define KILN_LANE_ __attribute__((__always_inline__, __nodebug__, __min_vector_width__(KILN_LANES_ * 32))) static inline
#else
#define KILN_LANE_ __attribute__((__always_inline__, __artificial__)) static inline
#endif

/* ---- Moving lanes ---- */

#define KILN_ITSELF_(lane, x) x
#define KILN_STEP_BY_(lane, first, step) (first) + (lane) * (step)
#define KILN_ELEMENT_(lane, x, first) (x)[(first) + (lane)]

#if defined(__clang__) || __GNUC__ >= 12
#define KILN_SHUFFLE_(indices, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define KILN_LOW_(x, half) ((half) ? __builtin_shufflevector(x, x, KILN_EACH64_(KILN_STEP_BY_, KILN_COUNT64_, 1)) \
                                   : __builtin_shufflevector(x, x, KILN_EACH64_(KILN_STEP_BY_, 0, 1)))
#define KILN_BOTH_(low, high) __builtin_shufflevector(low, high, KILN_EACH32_(KILN_STEP_BY_, 0, 1))
#else
#define KILN_SHUFFLE_(indices, a, b, ...) __builtin_shuffle(a, b, (indices){__VA_ARGS__})
#define KILN_LOW_(x, half) ((kiln_hi32_){KILN_EACH64_(KILN_ELEMENT_, x, (half) * KILN_COUNT64_)})
#define KILN_BOTH_(low, high) ((kiln_vi32_){KILN_EACH64_(KILN_ELEMENT_, low, 0), KILN_EACH64_(KILN_ELEMENT_, high, 0)})
#endif

#define kiln_iota32_ ((kiln_vi32_){KILN_EACH32_(KILN_STEP_BY_, 0, 1)})
#define kiln_iota64_ ((kiln_vi64_){KILN_EACH64_(KILN_STEP_BY_, 0, 1)})

KILN_LANE_ kiln_hi32_ kiln_low_(kiln_vi32_ x, int half) { return KILN_LOW_(x, half); }
KILN_LANE_ kiln_vi32_ kiln_both_(kiln_hi32_ low, kiln_hi32_ high) { return KILN_BOTH_(low, high); }
KILN_LANE_ kiln_vi32_ kiln_vi64_to_i32_(kiln_vi64_ low, kiln_vi64_ high)
{
    return KILN_SHUFFLE_(kiln_vi32_, (kiln_vi32_)low, (kiln_vi32_)high, KILN_EACH32_(KILN_STEP_BY_, 0, 2));
}

/* `bits` is the size of a lane, and `indices` a vector of integers as large as x's elements. */
#define KILN_REVERSED_(bits, indices, x) KILN_SHUFFLE_(indices, x, x, KILN_EACH##bits##_(KILN_STEP_BY_, KILN_COUNT##bits##_ - 1, -1))

/* Every step-th element of memory comes from `step` loads. The last ends with the last element that
 * is wanted, and KILN_MERGED_ adds those of load k, from 1, to the earlier ones. */
#define KILN_LOAD_START_(bits, step, k) \
    ((k) + 1 < (step) ? (k) * KILN_COUNT##bits##_ : (KILN_COUNT##bits##_ - 1) * ((step) - 1))
#define KILN_MERGE_(lane, bits, step, k) \
    ((lane) * (step) < (k) * KILN_COUNT##bits##_ ? ((k) == 1 ? (lane) * (step) : (lane)) \
     : (lane) * (step) < KILN_LOAD_START_(bits, step, k) + KILN_COUNT##bits##_ \
         ? KILN_COUNT##bits##_ + (lane) * (step) - KILN_LOAD_START_(bits, step, k) : (lane))
#define KILN_MERGED_(bits, indices, so_far, next, step, k) \
    KILN_SHUFFLE_(indices, so_far, next, KILN_EACH##bits##_(KILN_MERGE_, bits, step, k))

/* The reverse: store j of `step` takes field k, from 1, in among the earlier ones. */
#define KILN_WEAVE_(lane, bits, step, j, k) \
    (((j) * KILN_COUNT##bits##_ + (lane)) % (step) == (k) ? KILN_COUNT##bits##_ + ((j) * KILN_COUNT##bits##_ + (lane)) / (step) \
     : (k) == 1 ? ((j) * KILN_COUNT##bits##_ + (lane)) / (step) : (lane))
#define KILN_WOVEN_(bits, indices, so_far, next, step, j, k) \
    KILN_SHUFFLE_(indices, so_far, next, KILN_EACH##bits##_(KILN_WEAVE_, bits, step, j, k))

/* The same for one field alone: the values of store j, and the mask of their places. */
#define KILN_SPACE_(lane, bits, step, j) ((j) * KILN_COUNT##bits##_ + (lane)) / (step)
#define KILN_SPACED_(bits, x, step, j) KILN_SHUFFLE_(kiln_vi##bits##_, x, x, KILN_EACH##bits##_(KILN_SPACE_, bits, step, j))
#define KILN_SPACING_(bits, step, j) \
    kiln_equal_i##bits##_((kiln_iota##bits##_ + (j) * KILN_COUNT##bits##_) % (step), kiln_all_i##bits##_(0))

/* ---- Masks ---- */

#if KILN_X86_ != 512
#define KILN_TWICE_(lane, first) (first) + (lane) / 2
KILN_LANE_ kiln_vm64_ kiln_half_(kiln_vm32_ m, int half)
{
    return (kiln_vm64_)(half ? KILN_SHUFFLE_(kiln_vi32_, m, m, KILN_EACH32_(KILN_TWICE_, KILN_COUNT64_))
                             : KILN_SHUFFLE_(kiln_vi32_, m, m, KILN_EACH32_(KILN_TWICE_, 0)));
}
#define kiln_whole_ kiln_vi64_to_i32_
#endif
#if !KILN_X86_
KILN_LANE_ unsigned kiln_bits32_(kiln_vm32_ m) { m &= (kiln_vm32_){1, 2, 4, 8}; return m[0] | m[1] | m[2] | m[3]; }
KILN_LANE_ unsigned kiln_bits64_(kiln_vm64_ m) { return (m[0] & 1) | (m[1] & 2); }
#endif
#define KILN_ALL_BITS_ ((1U << KILN_LANES_) - 1)

/* to - from, as far as a gang's lanes go. The second is for values that may wrap. */
KILN_LANE_ int kiln_distance_(long from, long to) { return to < from ? -1 : (unsigned long)to - from < 64 ? to - from : 64; }
KILN_LANE_ int kiln_wrapped_distance_(long from, long to) { return (unsigned long)to - from < 64 ? to - from : 64; }

#ifndef KILN_PICK_i32
#define KILN_PICK_i32(m, a, b) ((a & m) | (b & ~m))
#define KILN_PICK_i64 KILN_PICK_i32
#define KILN_PICK_f32(m, a, b) (kiln_vf32_)KILN_PICK_i32(m, (kiln_vi32_)a, (kiln_vi32_)b)
#define KILN_PICK_f64(m, a, b) (kiln_vf64_)KILN_PICK_i64(m, (kiln_vi64_)a, (kiln_vi64_)b)
#endif
#define KILN_PICK_u32(m, a, b) (kiln_vu32_)KILN_PICK_i32(m, (kiln_vi32_)a, (kiln_vi32_)b)
#define KILN_PICK_u64(m, a, b) (kiln_vu64_)KILN_PICK_i64(m, (kiln_vi64_)a, (kiln_vi64_)b)

/* The codes of a comparison are x86's, for integers and for floats. */
#define KILN_COMPARISON_(name, t, bits, op, code, real) \
    KILN_LANE_ kiln_vm##bits##_ kiln_##name##_##t##_(kiln_v##t##_ a, kiln_v##t##_ b) { return KILN_TEST_##t(a, op, code, real, b); }
#define KILN_BASICS_(t, type, bits) \
    KILN_COMPARISON_(less, t, bits, <, 1, 17) KILN_COMPARISON_(at_most, t, bits, <=, 2, 18) \
    KILN_COMPARISON_(equal, t, bits, ==, 0, 0) KILN_COMPARISON_(unequal, t, bits, !=, 4, 4) \
    KILN_LANE_ kiln_v##t##_ kiln_all_##t##_(type x) { return (kiln_v##t##_){KILN_EACH##bits##_(KILN_ITSELF_, x)}; } \
    KILN_LANE_ kiln_v##t##_ kiln_pick_##t##_(kiln_vm##bits##_ m, kiln_v##t##_ a, kiln_v##t##_ b) { return KILN_PICK_##t(m, a, b); }
KILN_BASICS_(i32, int, 32) KILN_BASICS_(u32, unsigned, 32) KILN_BASICS_(f32, float, 32)
KILN_BASICS_(i64, long long, 64) KILN_BASICS_(u64, unsigned long long, 64) KILN_BASICS_(f64, double, 64)

/* a < b ? a : b, and a > b ? a : b. Under math=fast, gcc may swap the operands of x86's own. */
#if !defined(KILN_MIN_f32) || (!defined(__clang__) && defined(KILN_FAST_))
#undef KILN_MIN_f32
#undef KILN_MAX_f32
#undef KILN_MIN_f64
#undef KILN_MAX_f64
#define KILN_MIN_f32(a, b) kiln_pick_f32_(kiln_less_f32_(a, b), a, b)
#define KILN_MAX_f32(a, b) kiln_pick_f32_(kiln_less_f32_(b, a), a, b)
#define KILN_MIN_f64(a, b) kiln_pick_f64_(kiln_less_f64_(a, b), a, b)
#define KILN_MAX_f64(a, b) kiln_pick_f64_(kiln_less_f64_(b, a), a, b)
#endif
#ifndef KILN_MIN_i32
#define KILN_MIN_i32(a, b) kiln_pick_i32_(kiln_less_i32_(a, b), a, b)
#define KILN_MAX_i32(a, b) kiln_pick_i32_(kiln_less_i32_(b, a), a, b)
#endif
#ifndef KILN_EXTREME_
#define KILN_EXTREME_(name, t, bits, a, b, less, more) kiln_pick_##t##_(kiln_less_##t##_(less, more), a, b)
#endif
#define KILN_MIN_u32(a, b) KILN_EXTREME_(minud, u32, 32, a, b, a, b)
#define KILN_MAX_u32(a, b) KILN_EXTREME_(maxud, u32, 32, a, b, b, a)
#define KILN_MIN_i64(a, b) KILN_EXTREME_(minsq, i64, 64, a, b, a, b)
#define KILN_MAX_i64(a, b) KILN_EXTREME_(maxsq, i64, 64, a, b, b, a)
#define KILN_MIN_u64(a, b) KILN_EXTREME_(minuq, u64, 64, a, b, a, b)
#define KILN_MAX_u64(a, b) KILN_EXTREME_(maxuq, u64, 64, a, b, b, a)

/* ---- Floats ---- */

#define KILN_APPLIED_(lane, f, x) f((x)[lane])
#define KILN_FUSED_(lane, f, a, b, c) f((a)[lane], (b)[lane], (c)[lane])
#if defined(__has_builtin) && __has_builtin(__builtin_elementwise_sqrt) /* which has replaced x86's */
#undef KILN_SQRT_f32
#undef KILN_SQRT_f64
#define KILN_SQRT_f32 __builtin_elementwise_sqrt
#define KILN_SQRT_f64 __builtin_elementwise_sqrt
#elif !defined(KILN_SQRT_f32)
#define KILN_SQRT_f32(x) ((kiln_vf32_){KILN_EACH32_(KILN_APPLIED_, __builtin_sqrtf, x)})
#define KILN_SQRT_f64(x) ((kiln_vf64_){KILN_EACH64_(KILN_APPLIED_, __builtin_sqrt, x)})
#endif
#ifndef KILN_FMA_f32
#define KILN_FMA_f32(a, b, c) ((kiln_vf32_){KILN_EACH32_(KILN_FUSED_, __builtin_fmaf, a, b, c)})
#define KILN_FMA_f64(a, b, c) ((kiln_vf64_){KILN_EACH64_(KILN_FUSED_, __builtin_fma, a, b, c)})
#endif
#ifdef KILN_ROUND_f32
#define KILN_ROUNDED_(t, bits, f, name, how, x) KILN_ROUND_##t(x, how)
#else
#define KILN_ROUNDED_(t, bits, f, name, how, x) ((kiln_v##t##_){KILN_EACH##bits##_(KILN_APPLIED_, __builtin_##name##f, x)})
#endif

/* Hides where a value came from: see KILN_SEALED_ in meanings.h. */
#if defined(__x86_64__)
#define KILN_VEILED_(x) __asm__("" : "+v"(x))
#elif defined(__aarch64__)
#define KILN_VEILED_(x) __asm__("" : "+w"(x))
#else
#define KILN_VEILED_(x) __asm__("" : "+m"(x))
#endif

#define KILN_ROUNDING_(t, bits, f, name, how) \
    KILN_LANE_ kiln_v##t##_ kiln_##name##_##t##_(kiln_v##t##_ x) { return KILN_ROUNDED_(t, bits, f, name, how, x); }
#define KILN_REALS_(t, u, bits, f, sign, below_half) \
    KILN_LANE_ kiln_v##t##_ kiln_veil_##t##_(kiln_v##t##_ x) { KILN_VEILED_(x); return x; } \
    KILN_LANE_ kiln_v##t##_ kiln_minus_##t##_(kiln_v##t##_ x) { return (kiln_v##t##_)((kiln_v##u##_)x ^ sign); } \
    KILN_LANE_ kiln_v##t##_ kiln_fabs_##t##_(kiln_v##t##_ x) { return (kiln_v##t##_)((kiln_v##u##_)x & ~sign); } \
    KILN_LANE_ kiln_v##t##_ kiln_copysign_##t##_(kiln_v##t##_ x, kiln_v##t##_ y) \
    { \
        return (kiln_v##t##_)(((kiln_v##u##_)x & ~sign) | ((kiln_v##u##_)y & sign)); \
    } \
    KILN_LANE_ kiln_v##t##_ kiln_sqrt_##t##_(kiln_v##t##_ x) { return KILN_SQRT_##t(x); } \
    KILN_LANE_ kiln_v##t##_ kiln_fma_##t##_(kiln_v##t##_ a, kiln_v##t##_ b, kiln_v##t##_ c) { return KILN_FMA_##t(a, b, c); } \
    KILN_LANE_ kiln_v##t##_ kiln_fmin_##t##_(kiln_v##t##_ a, kiln_v##t##_ b) { return kiln_pick_##t##_(kiln_equal_##t##_(b, b), KILN_MIN_##t(a, b), a); } \
    KILN_LANE_ kiln_v##t##_ kiln_fmax_##t##_(kiln_v##t##_ a, kiln_v##t##_ b) { return kiln_pick_##t##_(kiln_equal_##t##_(b, b), KILN_MAX_##t(a, b), a); } \
    KILN_ROUNDING_(t, bits, f, rint, 8) KILN_ROUNDING_(t, bits, f, floor, 9) \
    KILN_ROUNDING_(t, bits, f, ceil, 10) KILN_ROUNDING_(t, bits, f, trunc, 11) \
    KILN_LANE_ kiln_v##t##_ kiln_round_##t##_(kiln_v##t##_ x) \
    { \
        return kiln_trunc_##t##_(kiln_veil_##t##_(x) + kiln_copysign_##t##_(kiln_all_##t##_(below_half), x)); \
    }
KILN_REALS_(f32, u32, 32, f, 0x80000000U, 0x1.fffffep-2f)
KILN_REALS_(f64, u64, 64, , 0x8000000000000000ULL, 0x1.fffffffffffffp-2)

/* ---- Conversions ---- */

#define KILN_AS_(x, t) __builtin_convertvector(x, kiln_##t##_)
#ifndef KILN_WIDEN_u8
#define KILN_WIDEN_i8(x) KILN_AS_(x, vi32)
#define KILN_WIDEN_u8 KILN_WIDEN_i8
#define KILN_WIDEN_i16 KILN_WIDEN_i8
#define KILN_WIDEN_u16 KILN_WIDEN_i8
#define KILN_NARROW_u8(x) KILN_AS_(x, vu8)
#define KILN_NARROW_u16(x) KILN_AS_(x, vu16)
#define KILN_i32_TO_i64(x) KILN_AS_(x, vi64)
#define KILN_u32_TO_i64 KILN_i32_TO_i64
#define KILN_i32_TO_f64(x) KILN_AS_(x, vf64)
#define KILN_f32_TO_f64 KILN_i32_TO_f64
#endif
#define KILN_u32_TO_f64(x) KILN_AS_(x, vf64)

#define KILN_NARROW_TYPE_(t, u) \
    KILN_LANE_ kiln_vi32_ kiln_widen_##t##_(kiln_v##t##_ x) { return KILN_WIDEN_##t(x); } \
    KILN_LANE_ kiln_v##t##_ kiln_narrow_##t##_(kiln_vi32_ x) { return (kiln_v##t##_)KILN_NARROW_##u(x); }
KILN_NARROW_TYPE_(i8, u8) KILN_NARROW_TYPE_(u8, u8) KILN_NARROW_TYPE_(i16, u16) KILN_NARROW_TYPE_(u16, u16)

#define KILN_WIDENING_(from, to) \
    KILN_LANE_ kiln_v##to##_ kiln_v##from##_to_##to##_(kiln_v##from##_ x, int half) \
    { \
        const kiln_h##from##_ part = (kiln_h##from##_)kiln_low_((kiln_vi32_)x, half); \
        return KILN_##from##_TO_##to(part); \
    }
KILN_WIDENING_(i32, i64) KILN_WIDENING_(u32, i64) KILN_WIDENING_(i32, f64) KILN_WIDENING_(u32, f64) KILN_WIDENING_(f32, f64)

#define KILN_NARROWING_(name, from, to) \
    KILN_LANE_ kiln_v##to##_ name(kiln_v##from##_ low, kiln_v##from##_ high) \
    { \
        return (kiln_v##to##_)kiln_both_((kiln_hi32_)KILN_AS_(low, h##to), (kiln_hi32_)KILN_AS_(high, h##to)); \
    }
KILN_NARROWING_(kiln_round_i64_, i64, f32) KILN_NARROWING_(kiln_round_u64_, u64, f32) KILN_NARROWING_(kiln_vf64_to_f32_, f64, f32)
KILN_NARROWING_(kiln_truncate_i32_, f64, i32) KILN_NARROWING_(kiln_truncate_u32_, f64, u32)

#if KILN_X86_ == 256 || KILN_X86_ == 128 /* which convert no integers of 64 bits */
/* Each half of the integer is made the low bits of a double, and their sum rounds once. */
#define KILN_FROM_LONGS_(t, bias) \
    KILN_LANE_ kiln_vf64_ kiln_v##t##_to_f64_(kiln_v##t##_ x) \
    { \
        const kiln_vf64_ low = (kiln_vf64_)(((kiln_vu64_)x & 0xffffffff) | 0x4330000000000000); \
        const kiln_vf64_ high = (kiln_vf64_)((kiln_vu64_)x >> 32 ^ (0x4530000000000000 + bias)); \
        return kiln_veil_f64_(high - (0x1p84 + 0x1p52 + 0x1p32 * bias)) + low; \
    } \
    KILN_LANE_ kiln_vf32_ kiln_v##t##_to_f32_(kiln_v##t##_ low, kiln_v##t##_ high) \
    { \
        if (kiln_bits64_(kiln_unequal_i64_((kiln_vi64_)((kiln_vu64_)(low | high) >> 31), kiln_all_i64_(0)))) \
            return kiln_round_##t##_(low, high); \
        return KILN_AS_(kiln_vi64_to_i32_((kiln_vi64_)low, (kiln_vi64_)high), vf32); \
    }
#else
#define KILN_FROM_LONGS_(t, bias) \
    KILN_LANE_ kiln_vf64_ kiln_v##t##_to_f64_(kiln_v##t##_ x) { return KILN_AS_(x, vf64); } \
    KILN_LANE_ kiln_vf32_ kiln_v##t##_to_f32_(kiln_v##t##_ low, kiln_v##t##_ high) { return kiln_round_##t##_(low, high); }
#endif
KILN_FROM_LONGS_(i64, 0x80000000) KILN_FROM_LONGS_(u64, 0)

/* These saturate, and a NaN gives 0. `end` is the first power of two that the integer cannot hold. */
#define KILN_SATURATING_(name, from, to, least, end, most) \
    KILN_LANE_ kiln_v##to##_ name(kiln_v##from##_ x) \
    { \
        const kiln_v##from##_ raised = KILN_MAX_##from(x, kiln_all_##from##_(least)), limit = kiln_all_##from##_(end); \
        const kiln_v##from##_ inside = kiln_pick_##from##_(kiln_less_##from##_(x, limit), raised, kiln_all_##from##_(0)); \
        return kiln_pick_##to##_(kiln_at_most_##from##_(limit, x), kiln_all_##to##_(most), KILN_AS_(inside, v##to)); \
    }
KILN_SATURATING_(kiln_vf32_to_u32_, f32, u32, 0, 0x1p32f, UINT32_MAX)
KILN_SATURATING_(kiln_vf64_to_i64_, f64, i64, -0x1p63, 0x1p63, INT64_MAX)
KILN_SATURATING_(kiln_vf64_to_u64_, f64, u64, 0, 0x1p64, UINT64_MAX)
#ifdef KILN_TRUNCATE_ /* which gives INT32_MIN for all that is out of range */
KILN_LANE_ kiln_vi32_ kiln_vf32_to_i32_(kiln_vf32_ x)
{
    const kiln_vi32_ plain = KILN_TRUNCATE_(kiln_veil_f32_(x));
    return kiln_pick_i32_(kiln_less_f32_(x, kiln_all_f32_(0x1p31f)), plain,
                          kiln_pick_i32_(kiln_equal_f32_(x, x), kiln_all_i32_(INT32_MAX), kiln_all_i32_(0)));
}
#else
KILN_SATURATING_(kiln_vf32_to_i32_, f32, i32, -0x1p31f, 0x1p31f, INT32_MAX)
#endif

/* To an unsigned type of 8 or 16 bits. */
KILN_LANE_ kiln_vi32_ kiln_vf32_to_small_(kiln_vf32_ x, float most)
{
    const kiln_vf32_ raised = KILN_MAX_f32(x, kiln_all_f32_(0));
    return KILN_AS_(KILN_MIN_f32(raised, kiln_all_f32_(most)), vi32);
}

KILN_LANE_ kiln_vf64_ kiln_confine_(kiln_vf64_ x, double least, double most)
{
    const kiln_vf64_ raised = KILN_MAX_f64(x, kiln_all_f64_(least));
    return kiln_pick_f64_(kiln_equal_f64_(x, x), KILN_MIN_f64(raised, kiln_all_f64_(most)), kiln_all_f64_(0));
}
#define KILN_FROM_DOUBLES_(to, least, most) \
    KILN_LANE_ kiln_v##to##_ kiln_vf64_to_##to##_(kiln_vf64_ low, kiln_vf64_ high) \
    { \
        return kiln_truncate_##to##_(kiln_confine_(low, least, most), kiln_confine_(high, least, most)); \
    }
KILN_FROM_DOUBLES_(i32, INT32_MIN, INT32_MAX) KILN_FROM_DOUBLES_(u32, 0, UINT32_MAX)

/* ---- Counting bits ---- */

#if KILN_X86_ == 512 && defined(__AVX512VPOPCNTDQ__) && !defined(__clang__)
#define KILN_POPCOUNT_(t, bits, x) (kiln_v##t##_)KILN_POPCOUNT##bits##_((kiln_vi##bits##_)x)
#define KILN_POPCOUNT32_ __builtin_ia32_vpopcountd_v16si
#define KILN_POPCOUNT64_ __builtin_ia32_vpopcountq_v8di
#elif defined(__clang__) /* which makes one operation of them */
#define KILN_POPCOUNT_(t, bits, x) ((kiln_v##t##_){KILN_EACH##bits##_(KILN_APPLIED_, KILN_POPCOUNT##bits##_, x)})
#define KILN_POPCOUNT32_ __builtin_popcount
#define KILN_POPCOUNT64_ __builtin_popcountll
#else
#define KILN_POPCOUNT_(t, bits, x) \
    ({ \
        const __typeof__(x[0] + 0) all = -1; \
        kiln_v##t##_ sum = x - (x >> 1 & all / 3); \
        sum = (sum & all / 5) + (sum >> 2 & all / 5); \
        sum = (sum + (sum >> 4)) & all / 17; \
        for (int step = 8; step < bits; step *= 2) sum += sum >> step; \
        sum & 127; \
    })
#endif
#define KILN_COUNTING_(t, bits) \
    KILN_LANE_ kiln_v##t##_ kiln_popcount_##t##_(kiln_v##t##_ x) { return KILN_POPCOUNT_(t, bits, x); } \
    KILN_LANE_ kiln_v##t##_ kiln_ctz_##t##_(kiln_v##t##_ x) { return kiln_popcount_##t##_(~x & (x - 1)); } \
    KILN_LANE_ kiln_v##t##_ kiln_clz_##t##_(kiln_v##t##_ x) \
    { \
        for (int step = 1; step < bits; step *= 2) x |= x >> step; \
        return kiln_popcount_##t##_(~x); \
    }
KILN_COUNTING_(u32, 32) KILN_COUNTING_(u64, 64)

/* ---- Products and quotients of integers ---- */

/* Of 64-bit values whose upper halves are 0. */
#ifndef KILN_SHORT_PRODUCT_
#define KILN_SHORT_PRODUCT_(a, b) (a * b)
#endif

#define KILN_DIVIDES_IN_STEP_(first, divisor, vectors) \
    ((unsigned long)first < 1 << 30 && (unsigned long)divisor - vectors * KILN_LANES_ < 1 << 30)

/* A double holds the quotient of 32-bit integers. The half keeps it right under math=fast, which may multiply by 1 / b. */
#define KILN_DIVIDING_(t, is_signed) \
    KILN_LANE_ kiln_vf64_ kiln_quotient_##t##_(kiln_v##t##_ a, kiln_v##t##_ b, int half) \
    { \
        const kiln_vf64_ x = kiln_v##t##_to_f64_(a, half); \
        return (x + kiln_copysign_f64_(kiln_all_f64_(0.5), x)) / kiln_v##t##_to_f64_(b, half); \
    } \
    KILN_LANE_ kiln_v##t##_ kiln_vdivide_##t##_(kiln_v##t##_ a, kiln_v##t##_ b) \
    { \
        const kiln_vm32_ is_odd = kiln_at_most_u32_((kiln_vu32_)b + is_signed, kiln_all_u32_(is_signed)); \
        const kiln_v##t##_ safe = kiln_pick_##t##_(is_odd, kiln_all_##t##_(1), b); \
        return kiln_pick_##t##_(is_odd, a * b, kiln_truncate_##t##_(kiln_quotient_##t##_(a, safe, 0), kiln_quotient_##t##_(a, safe, 1))); \
    }
KILN_DIVIDING_(i32, 1) KILN_DIVIDING_(u32, 0)

/* ---- Memory: a lane that is off touches none ---- */

#define KILN_FOR_LANES_ON_(bits, m) \
    for (unsigned kiln_on = kiln_bits##bits##_(m), lane; kiln_on && (lane = __builtin_ctz(kiln_on), 1); kiln_on &= kiln_on - 1)
#define KILN_READ_BY_LANE_(t, type, bits, p, m) \
    ({ \
        kiln_v##t##_ x = {0}; \
        if (kiln_bits##bits##_(m) == kiln_bits##bits##_(KILN_ON##bits##_)) x = *(const kiln_v##t##_at_ *)p; \
        else KILN_FOR_LANES_ON_(bits, m) __builtin_memcpy((type *)&x + lane, p + lane * sizeof(type), sizeof(type)); \
        x; \
    })
#define KILN_WRITE_BY_LANE_(t, type, bits, p, x, m) \
    if (kiln_bits##bits##_(m) == kiln_bits##bits##_(KILN_ON##bits##_)) *(kiln_v##t##_at_ *)p = x; \
    else KILN_FOR_LANES_ON_(bits, m) __builtin_memcpy(p + lane * sizeof(type), (type *)&x + lane, sizeof(type))
#ifndef KILN_READ_u8
#define KILN_READ_u8(p, m) KILN_READ_BY_LANE_(u8, char, 32, p, m)
#define KILN_READ_u16(p, m) KILN_READ_BY_LANE_(u16, short, 32, p, m)
#define KILN_WRITE_u8(p, x, m) KILN_WRITE_BY_LANE_(u8, char, 32, p, x, m)
#define KILN_WRITE_u16(p, x, m) KILN_WRITE_BY_LANE_(u16, short, 32, p, x, m)
#endif
#ifndef KILN_READ_i32
#define KILN_READ_i32(p, m) KILN_READ_BY_LANE_(i32, int, 32, p, m)
#define KILN_READ_i64(p, m) KILN_READ_BY_LANE_(i64, long, 64, p, m)
#define KILN_WRITE_i32(p, x, m) KILN_WRITE_BY_LANE_(i32, int, 32, p, x, m)
#define KILN_WRITE_i64(p, x, m) KILN_WRITE_BY_LANE_(i64, long, 64, p, x, m)
#endif
#define KILN_MASKED_(t, bits) \
    KILN_LANE_ kiln_v##t##_ kiln_read_##t##_(const char *p, kiln_vm##bits##_ m) { return (kiln_v##t##_)KILN_READ_##t(p, m); } \
    KILN_LANE_ void kiln_write_##t##_(char *p, kiln_v##t##_ x, kiln_vm##bits##_ m) { KILN_WRITE_##t(p, x, m); }
KILN_MASKED_(u8, 32) KILN_MASKED_(u16, 32) KILN_MASKED_(i32, 32) KILN_MASKED_(i64, 64)

/* `values` are of that type, and `bits` is the larger of its size and an index's. `p` is null where
 * each lane has a pointer of its own, and a compiler takes what is added to null as leading nowhere. */
#define KILN_GATHER_BY_LANE_(values, bits, p, i, scale, m) \
    ({ \
        values kiln_got = {0}; \
        const __auto_type kiln_at = i; \
        const unsigned kiln_on = kiln_bits##bits##_(m); \
        for (int kiln_k = 0; kiln_k < KILN_COUNT##bits##_; kiln_k++) \
            if (kiln_on >> kiln_k & 1) \
                kiln_got[kiln_k] = *(const __typeof__(kiln_got[0]) *)((uintptr_t)(p) + (long)kiln_at[kiln_k] * (scale)); \
        kiln_got; \
    })
#define KILN_SCATTER_BY_LANE_(bits, p, i, scale, x, m) \
    ({ \
        __auto_type kiln_given = x; \
        const __auto_type kiln_at = i; \
        const unsigned kiln_on = kiln_bits##bits##_(m); \
        for (int kiln_k = 0; kiln_k < KILN_COUNT##bits##_; kiln_k++) \
            if (kiln_on >> kiln_k & 1) \
                *(__typeof__(kiln_given[0] + 0) *)((uintptr_t)(p) + (long)kiln_at[kiln_k] * (scale)) = kiln_given[kiln_k]; \
    })
#ifndef KILN_GATHER_32_32
#define KILN_GATHER_32_32(...) KILN_GATHER_BY_LANE_(kiln_vi32_, 32, __VA_ARGS__)
#define KILN_GATHER_32_64(...) KILN_GATHER_BY_LANE_(kiln_hi32_, 64, __VA_ARGS__)
#define KILN_GATHER_64_32(...) KILN_GATHER_BY_LANE_(kiln_vi64_, 64, __VA_ARGS__)
#define KILN_GATHER_64_64 KILN_GATHER_64_32
#endif
#ifndef KILN_SCATTER_32_32
#define KILN_SCATTER_32_32(...) KILN_SCATTER_BY_LANE_(32, __VA_ARGS__)
#define KILN_SCATTER_32_64(...) KILN_SCATTER_BY_LANE_(64, __VA_ARGS__)
#define KILN_SCATTER_64_32 KILN_SCATTER_32_64
#define KILN_SCATTER_64_64 KILN_SCATTER_32_64
#endif

/* The same on whole vectors of the values, whatever the size of the indices. */
#define kiln_gather_32_32_(p, i, scale, m) KILN_GATHER_32_32(p, i, scale, m)
#define kiln_gather_64_64_(p, i, scale, m) KILN_GATHER_64_64(p, i, scale, m)
#define kiln_gather_64_32_(p, i, half, scale, m) KILN_GATHER_64_32(p, kiln_low_(i, half), scale, m)
#define kiln_gather_32_64_(p, low, high, scale, m) \
    kiln_both_(KILN_GATHER_32_64(p, low, scale, kiln_half_(m, 0)), KILN_GATHER_32_64(p, high, scale, kiln_half_(m, 1)))
#define kiln_scatter_32_32_(p, i, scale, x, m) KILN_SCATTER_32_32(p, i, scale, x, m)
#define kiln_scatter_64_64_(p, i, scale, x, m) KILN_SCATTER_64_64(p, i, scale, x, m)
#define kiln_scatter_64_32_(p, i, half, scale, x, m) KILN_SCATTER_64_32(p, kiln_low_(i, half), scale, x, m)
#define kiln_scatter_32_64_(p, low, high, scale, x, m) \
    (KILN_SCATTER_32_64(p, low, scale, kiln_low_(x, 0), kiln_half_(m, 0)), \
     KILN_SCATTER_32_64(p, high, scale, kiln_low_(x, 1), kiln_half_(m, 1)))

/* Bytes come in the aligned words that hold them, which cross no page. */
KILN_LANE_ kiln_vi32_ kiln_gather_bytes_(const char *p, kiln_vi32_ i, kiln_vm32_ m)
{
    const kiln_vi32_ within = (i & 3) + (int)((uintptr_t)p & 3);
    const kiln_vi32_ words = kiln_gather_32_32_(p - ((uintptr_t)p & 3), ((i >> 2) + (within >> 2)), 4, m);
    return words >> (within & 3) * 8 & 255;
}

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
