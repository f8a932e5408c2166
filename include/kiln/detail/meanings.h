/* What the front end's text calls where C leaves a result open, and its other macros. It follows
 * <kiln/kernel.h>. Not for users.
 *
 * libtcc's code calls the library's copies of the functions, and lang/tree/expr.c folds constants
 * to the same results. */
#ifndef KILN_DETAIL_MEANINGS_H
#define KILN_DETAIL_MEANINGS_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

typedef void kiln_function_(void);

#define KILN_CONSTANT_MEMORY_(context) ((context)->kiln_constant)
#define KILN_PARAMS_ADDRESS_(context) ((context)->kiln_params)
#define KILN_VARIABLES_(context) ((context)->kiln_variables)
#ifndef KILN_PLACE_
#define KILN_PLACE_(context, place) ((context)->kiln_places[place])
#endif
#define KILN_FAIL_(context, text) kiln_fail_(context, text)
#define KILN_FAILED_(context) __builtin_expect((context)->kiln_failed, 0)
#define KILN_LACKS_STACK_(context, bytes) __builtin_expect(kiln_lacks_stack_(context, bytes), 0)

#define KILN_PRAGMA_(...) _Pragma(#__VA_ARGS__)
#ifdef __CUDACC_RTC__
#define KILN_NEVER_INLINE_ static __noinline__
#define KILN_ALWAYS_INLINE_ static __forceinline__
#define KILN_UNROLL_(count) KILN_PRAGMA_(unroll count)
#define KILN_UNROLL_ALL_ KILN_PRAGMA_(unroll)
#else
#define KILN_NEVER_INLINE_ __attribute__((__noinline__)) static
#define KILN_ALWAYS_INLINE_ __attribute__((__always_inline__)) static inline
#define KILN_UNROLL_(count) KILN_PRAGMA_(GCC unroll count)
#define KILN_UNROLL_ALL_ /* a CPU's compilers unroll a short loop by themselves */
#endif

/* gcc would merge a helper with its copy for aliased arguments, and then inline neither. */
#if defined(__GNUC__) && !defined(__clang__)
#define KILN_COPY_ __attribute__((__no_icf__))
#else
#define KILN_COPY_
#endif

/* gcc loses the sign of a zero in (float)(int)x and -fma(), and in 0 - y where it sees that y is not
 * -0, as for fabs(), an integer or a choice of constants. A seal hides where a value came from. */
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#define KILN_SEALED_(x) __builtin_assoc_barrier(x)
#else
#define KILN_SEALED_(x) (x)
#endif

/* A float saturates as it becomes an integer, and a NaN gives 0. `end` is the first power of two
 * that the integer cannot hold. */
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 16 && (defined(__x86_64__) || defined(__aarch64__))
/* Here a number that is too low gives the least integer by itself, which halves the cost. */
#define KILN_SATURATED_(x, real, size_of, integer, end, most) \
    const integer plain = KILN_SEALED_((integer)x), capped = x >= (real)end ? most : plain; \
    return x == x ? capped : 0;
#else
#define KILN_SATURATED_(x, real, size_of, integer, end, most) \
    return size_of(x) < (real)end ? KILN_SEALED_((integer)x) : x > 0 ? most : x < 0 ? -most - 1 : 0;
#endif
#define KILN_TO_SIGNED_(from, real, size_of, to, integer, end, most) \
    KILN_INLINE_ integer kiln_##from##_to_##to##_(real x) { KILN_SATURATED_(x, real, size_of, integer, end, most) }
#define KILN_TO_NARROW_(from, real, to, integer, least, most) \
    KILN_INLINE_ integer kiln_##from##_to_##to##_(real x) \
    { \
        const int32_t wide = kiln_##from##_to_i32_(x), raised = wide < least ? least : wide; \
        return (integer)(raised > most ? most : raised); \
    }
#define KILN_TO_UNSIGNED_(from, real, to, integer, end) \
    KILN_INLINE_ integer kiln_##from##_to_##to##_(real x) \
    { \
        return x >= (real)end ? (integer)-1 : x > 0 ? (integer)x : (integer)0; \
    }
#define KILN_REAL_MEANINGS_(from, real, size_of) \
    KILN_INLINE_ real kiln_seal_##from##_(real x) { return KILN_SEALED_(x); } \
    KILN_TO_SIGNED_(from, real, size_of, i32, int32_t, 0x1p31, 0x7fffffff) \
    KILN_TO_SIGNED_(from, real, size_of, i64, int64_t, 0x1p63, 0x7fffffffffffffff) \
    KILN_TO_NARROW_(from, real, i8, int8_t, INT8_MIN, INT8_MAX) \
    KILN_TO_NARROW_(from, real, i16, int16_t, INT16_MIN, INT16_MAX) \
    KILN_TO_NARROW_(from, real, u8, uint8_t, 0, UINT8_MAX) \
    KILN_TO_NARROW_(from, real, u16, uint16_t, 0, UINT16_MAX) \
    KILN_TO_UNSIGNED_(from, real, u32, uint32_t, 0x1p32) \
    KILN_TO_UNSIGNED_(from, real, u64, uint64_t, 0x1p64)
KILN_REAL_MEANINGS_(f32, float, fabsf)
KILN_REAL_MEANINGS_(f64, double, fabs)
#ifndef __CUDACC_RTC__
KILN_REAL_MEANINGS_(wide, long double, __builtin_fabsl)
#endif

/* clang loses the sign of a zero in `x < 0 ? 0.0 : x` where x is a float, as it moves the conversion.
 * Before version 16 it also takes 1 / y to be positive where y is not below zero, though -0 is not.
 * So converted values and divisors are mixed with an address's top bit, which is 0 unknown to it.
 * NVRTC has both faults. An empty asm costs nothing there. */
#if defined(__CUDACC_RTC__) && !defined(KILN_FAST_)
KILN_INLINE_ float kiln_veil_(float x) { asm("" : "+f"(x)); return x; }
KILN_INLINE_ double kiln_veil_(double x) { asm("" : "+d"(x)); return x; }
#define KILN_HIDDEN_(from, real, bits) \
    KILN_INLINE_ real kiln_hide_##from##_(real x) { return kiln_veil_(x); } \
    KILN_INLINE_ real kiln_divisor_##from##_(real x) { return kiln_veil_(x); }
#elif defined(__clang__) && !defined(KILN_FAST_)
#define KILN_HIDDEN_(from, real, bits) \
    KILN_INLINE_ real kiln_hide_##from##_(real x) \
    { \
        union { real value; bits word; } both = {x}; \
        both.word ^= (bits)((uintptr_t)"" >> 63); \
        return __builtin_constant_p(x) && x != 0 ? x : both.value; \
    } \
    KILN_INLINE_ real kiln_divisor_##from##_(real x) { return __clang_major__ < 16 ? kiln_hide_##from##_(x) : x; }
#else
#define KILN_HIDDEN_(from, real, bits) \
    KILN_INLINE_ real kiln_hide_##from##_(real x) { return x; } \
    KILN_INLINE_ real kiln_divisor_##from##_(real x) { return x; }
#endif
KILN_HIDDEN_(f32, float, uint32_t)
KILN_HIDDEN_(f64, double, uint64_t)

/* A number's bits, and the number that has them. */
#define KILN_BIT_CASTS_(from, real, bits) \
    KILN_INLINE_ bits kiln_##from##_bits_(real x) { union { real value; bits word; } both = {x}; return both.word; } \
    KILN_INLINE_ real kiln_bits_##from##_(bits x) { union { bits word; real value; } both = {x}; return both.value; }
KILN_BIT_CASTS_(f32, float, uint32_t)
KILN_BIT_CASTS_(f64, double, uint64_t)

/* 0, which under math=fast the compiler does not know: see kernels-src/maths/steps.h. */
#ifdef KILN_FAST_
KILN_INLINE_ uint32_t kiln_zero_(void) { return (uint32_t)((uint64_t)"" >> 62); }
#else
KILN_INLINE_ uint32_t kiln_zero_(void) { return 0; }
#endif

/* x / 0 is 0 and x % 0 is x, and the least integer over -1 wraps: so a == a / b * b + a % b. */
#define KILN_DIVISION_(suffix, type, bits, is_signed) \
    KILN_INLINE_ type kiln_divide_##suffix##_(type a, type b) \
    { \
        return __builtin_expect((bits)b + is_signed > is_signed, 1) ? a / b : (type)((bits)a * (bits)b); \
    } \
    KILN_INLINE_ type kiln_remainder_##suffix##_(type a, type b) \
    { \
        return __builtin_expect((bits)b + is_signed > is_signed, 1) ? a % b : b ? 0 : a; \
    }
KILN_DIVISION_(i32, int32_t, uint32_t, 1)
KILN_DIVISION_(u32, uint32_t, uint32_t, 0)
KILN_DIVISION_(i64, int64_t, uint64_t, 1)
KILN_DIVISION_(u64, uint64_t, uint64_t, 0)

KILN_INLINE_ int kiln_sign_(int x) { return (x > 0) - (x < 0); }
KILN_INLINE_ int kiln_clz_(unsigned x) { return x ? __builtin_clz(x) : 32; }
KILN_INLINE_ int kiln_ctz_(unsigned x) { return x ? __builtin_ctz(x) : 32; }
KILN_INLINE_ int kiln_clzll_(unsigned long long x) { return x ? __builtin_clzll(x) : 64; }
KILN_INLINE_ int kiln_ctzll_(unsigned long long x) { return x ? __builtin_ctzll(x) : 64; }

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
