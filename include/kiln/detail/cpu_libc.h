/* The C library as kernels see it under gcc and clang. Part of <kiln/kernel.h>; not for users. */
#ifndef KILN_DETAIL_CPU_LIBC_H
#define KILN_DETAIL_CPU_LIBC_H

/* Free to lose the sign of a zero, gcc turns a product with a vector of zeros and ones into a mask,
 * which loses NaNs too. No flag keeps that sign and allows reassociation, but this does. */
#if defined(KILN_FAST_) && !defined(__clang__)
#pragma GCC optimize("signed-zeros")
#endif

#include <float.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* gcc and clang define these as 1, which C does not allow. */
#undef linux
#undef unix

/* glibc offers gcc the vector forms of exp, log and the rest only under this macro. */
#if defined(KILN_FAST_) && !defined(__FAST_MATH__)
#define __FAST_MATH__ 1 /* NOLINT(bugprone-reserved-identifier) */
#include <math.h>
#undef __FAST_MATH__
#else
#include <math.h>
#endif

/* Strict builds turn builtins off. These give the same bits however they are computed, so they
 * are turned back on, and vectorise. */
#define sqrt(...) __builtin_sqrt(__VA_ARGS__)
#define sqrtf(...) __builtin_sqrtf(__VA_ARGS__)
#define fabs(...) __builtin_fabs(__VA_ARGS__)
#define fabsf(...) __builtin_fabsf(__VA_ARGS__)
#define fma(...) __builtin_fma(__VA_ARGS__)
#define fmaf(...) __builtin_fmaf(__VA_ARGS__)
#define floor(...) __builtin_floor(__VA_ARGS__)
#define floorf(...) __builtin_floorf(__VA_ARGS__)
#define ceil(...) __builtin_ceil(__VA_ARGS__)
#define ceilf(...) __builtin_ceilf(__VA_ARGS__)
#define trunc(...) __builtin_trunc(__VA_ARGS__)
#define truncf(...) __builtin_truncf(__VA_ARGS__)
#define rint(...) __builtin_rint(__VA_ARGS__)
#define rintf(...) __builtin_rintf(__VA_ARGS__)
#define nearbyint(...) __builtin_nearbyint(__VA_ARGS__)
#define nearbyintf(...) __builtin_nearbyintf(__VA_ARGS__)
#define round(...) __builtin_round(__VA_ARGS__)
#define roundf(...) __builtin_roundf(__VA_ARGS__)
#define copysign(...) __builtin_copysign(__VA_ARGS__)
#define copysignf(...) __builtin_copysignf(__VA_ARGS__)
#undef memcpy
#undef memmove
#undef memset
#define memcpy(...) __builtin_memcpy(__VA_ARGS__)
#define memmove(...) __builtin_memmove(__VA_ARGS__)
#define memset(...) __builtin_memset(__VA_ARGS__)

/* Where the compiler is not told of FMA hardware, as is usual ahead of time, fma() is a call, and
 * Kiln's maths functions make tens of them. Under math=fast, clang would even round the product. */
#if defined(__x86_64__) && !defined(__FMA__) && (!defined(KILN_UNIT_) || defined(KILN_FAST_))
#define KILN_FUSED_(name, type, instruction)                                                       \
    __attribute__((__unused__)) static inline type kiln_##name##_(type a, type b, type c)          \
    {                                                                                              \
        if (__builtin_expect(!__builtin_cpu_supports("fma"), 0))                                   \
            return (*(__typeof__(&(name)) volatile[]){name})(a, b, c);                             \
        __asm__ volatile(instruction " {%2, %1, %0|%0, %1, %2}" : "+x"(c) : "x"(a), "x"(b));       \
        return c;                                                                                  \
    }
KILN_FUSED_(fma, double, "vfmadd231sd")
KILN_FUSED_(fmaf, float, "vfmadd231ss")
#undef fma
#undef fmaf
#define fma(...) kiln_fma_(__VA_ARGS__)
#define fmaf(...) kiln_fmaf_(__VA_ARGS__)
#endif

/* C lets these yield any value but 0 for "true", and compilers differ. */
#undef isinf
#undef signbit
#define isinf(x) (__builtin_isinf(x) != 0)
#define signbit(x) (__builtin_signbit(x) != 0)

/* C lets fmin and fmax pick either zero of -0 and +0, and libm and the compilers differ. libtcc's
 * builds call the library's copies of these. */
#define KILN_PICK_(name, type, op)                                                                 \
    __attribute__((__unused__)) static inline type name(type a, type b)                            \
    {                                                                                              \
        return ((a op b) | (b != b)) ? a : b;                                                      \
    }
KILN_PICK_(kiln_fmin_, double, <)
KILN_PICK_(kiln_fminf_, float, <)
KILN_PICK_(kiln_fmax_, double, >)
KILN_PICK_(kiln_fmaxf_, float, >)
#define fmin(...) kiln_fmin_(__VA_ARGS__)
#define fminf(...) kiln_fminf_(__VA_ARGS__)
#define fmax(...) kiln_fmax_(__VA_ARGS__)
#define fmaxf(...) kiln_fmaxf_(__VA_ARGS__)

/* Compilers fold these more exactly than libm computes them. An ahead-of-time build cannot turn
 * builtins off, so it calls through a pointer that the optimiser cannot see through. */
#if !defined(KILN_UNIT_) && !defined(KILN_FAST_)
#define KILN_OPAQUE_(f) (*(__typeof__(&(f)) volatile[]){f})
#define exp(...) KILN_OPAQUE_(exp)(__VA_ARGS__)
#define expf(...) KILN_OPAQUE_(expf)(__VA_ARGS__)
#define exp2(...) KILN_OPAQUE_(exp2)(__VA_ARGS__)
#define exp2f(...) KILN_OPAQUE_(exp2f)(__VA_ARGS__)
#define expm1(...) KILN_OPAQUE_(expm1)(__VA_ARGS__)
#define expm1f(...) KILN_OPAQUE_(expm1f)(__VA_ARGS__)
#define log(...) KILN_OPAQUE_(log)(__VA_ARGS__)
#define logf(...) KILN_OPAQUE_(logf)(__VA_ARGS__)
#define log2(...) KILN_OPAQUE_(log2)(__VA_ARGS__)
#define log2f(...) KILN_OPAQUE_(log2f)(__VA_ARGS__)
#define log10(...) KILN_OPAQUE_(log10)(__VA_ARGS__)
#define log10f(...) KILN_OPAQUE_(log10f)(__VA_ARGS__)
#define log1p(...) KILN_OPAQUE_(log1p)(__VA_ARGS__)
#define log1pf(...) KILN_OPAQUE_(log1pf)(__VA_ARGS__)
#define pow(...) KILN_OPAQUE_(pow)(__VA_ARGS__)
#define powf(...) KILN_OPAQUE_(powf)(__VA_ARGS__)
#define cbrt(...) KILN_OPAQUE_(cbrt)(__VA_ARGS__)
#define cbrtf(...) KILN_OPAQUE_(cbrtf)(__VA_ARGS__)
#define hypot(...) KILN_OPAQUE_(hypot)(__VA_ARGS__)
#define hypotf(...) KILN_OPAQUE_(hypotf)(__VA_ARGS__)
#define sin(...) KILN_OPAQUE_(sin)(__VA_ARGS__)
#define sinf(...) KILN_OPAQUE_(sinf)(__VA_ARGS__)
#define cos(...) KILN_OPAQUE_(cos)(__VA_ARGS__)
#define cosf(...) KILN_OPAQUE_(cosf)(__VA_ARGS__)
#define tan(...) KILN_OPAQUE_(tan)(__VA_ARGS__)
#define tanf(...) KILN_OPAQUE_(tanf)(__VA_ARGS__)
#define asin(...) KILN_OPAQUE_(asin)(__VA_ARGS__)
#define asinf(...) KILN_OPAQUE_(asinf)(__VA_ARGS__)
#define acos(...) KILN_OPAQUE_(acos)(__VA_ARGS__)
#define acosf(...) KILN_OPAQUE_(acosf)(__VA_ARGS__)
#define atan(...) KILN_OPAQUE_(atan)(__VA_ARGS__)
#define atanf(...) KILN_OPAQUE_(atanf)(__VA_ARGS__)
#define atan2(...) KILN_OPAQUE_(atan2)(__VA_ARGS__)
#define atan2f(...) KILN_OPAQUE_(atan2f)(__VA_ARGS__)
#define sinh(...) KILN_OPAQUE_(sinh)(__VA_ARGS__)
#define sinhf(...) KILN_OPAQUE_(sinhf)(__VA_ARGS__)
#define cosh(...) KILN_OPAQUE_(cosh)(__VA_ARGS__)
#define coshf(...) KILN_OPAQUE_(coshf)(__VA_ARGS__)
#define tanh(...) KILN_OPAQUE_(tanh)(__VA_ARGS__)
#define tanhf(...) KILN_OPAQUE_(tanhf)(__VA_ARGS__)
#define asinh(...) KILN_OPAQUE_(asinh)(__VA_ARGS__)
#define asinhf(...) KILN_OPAQUE_(asinhf)(__VA_ARGS__)
#define acosh(...) KILN_OPAQUE_(acosh)(__VA_ARGS__)
#define acoshf(...) KILN_OPAQUE_(acoshf)(__VA_ARGS__)
#define atanh(...) KILN_OPAQUE_(atanh)(__VA_ARGS__)
#define atanhf(...) KILN_OPAQUE_(atanhf)(__VA_ARGS__)
#define erf(...) KILN_OPAQUE_(erf)(__VA_ARGS__)
#define erff(...) KILN_OPAQUE_(erff)(__VA_ARGS__)
#define erfc(...) KILN_OPAQUE_(erfc)(__VA_ARGS__)
#define erfcf(...) KILN_OPAQUE_(erfcf)(__VA_ARGS__)
#define tgamma(...) KILN_OPAQUE_(tgamma)(__VA_ARGS__)
#define tgammaf(...) KILN_OPAQUE_(tgammaf)(__VA_ARGS__)
#define lgamma(...) KILN_OPAQUE_(lgamma)(__VA_ARGS__)
#define lgammaf(...) KILN_OPAQUE_(lgammaf)(__VA_ARGS__)
#endif

#endif
