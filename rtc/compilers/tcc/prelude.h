/* What libtcc reads before each unit: the types and macros of the eight standard headers that
 * kernels may count on, as glibc has them on 64-bit machines. library.c declares the functions. */
/* clang-format off */

#undef unix
#define _Pragma(text) kiln_pragma_ text
#define __has_include(header) kiln_has_include_(header) /* an error, where libtcc would say no */
#define __builtin_inf() 1e999
#define __builtin_inff() __inf__
#define __builtin_prefetch(...) ((void)(__VA_ARGS__))

/* <stdbool.h>, <stddef.h>, <stdio.h> */
#define bool _Bool
#define true 1
#define false 0
#define __bool_true_false_are_defined 1
typedef unsigned long size_t;
typedef long ptrdiff_t;
typedef __WCHAR_TYPE__ wchar_t;
#define NULL ((void *)0)
#define offsetof(type, member) ((size_t)&((type *)0)->member)
#define EOF (-1)

/* <limits.h> */
#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#ifdef __CHAR_UNSIGNED__
#define CHAR_MIN 0
#define CHAR_MAX 255
#else
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#endif
#define MB_LEN_MAX 16
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-2147483647 - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL

/* <stdint.h> */
typedef signed char int8_t, int_least8_t, int_fast8_t;
typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t;
typedef short int16_t, int_least16_t;
typedef unsigned short uint16_t, uint_least16_t;
typedef int int32_t, int_least32_t;
typedef unsigned uint32_t, uint_least32_t;
typedef long int64_t, int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t, intptr_t, intmax_t;
typedef unsigned long uint64_t, uint_least64_t, uint_fast16_t, uint_fast32_t, uint_fast64_t,
    uintptr_t, uintmax_t;
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define INTPTR_MIN LONG_MIN
#define INTPTR_MAX LONG_MAX
#define UINTPTR_MAX ULONG_MAX
#define INTMAX_MIN LONG_MIN
#define INTMAX_MAX LONG_MAX
#define UINTMAX_MAX ULONG_MAX
#define PTRDIFF_MIN LONG_MIN
#define PTRDIFF_MAX LONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT8_C(c) c
#define UINT8_C(c) c
#define INT16_C(c) c
#define UINT16_C(c) c
#define INT32_C(c) c
#define UINT32_C(c) c##U
#define INT64_C(c) c##L
#define UINT64_C(c) c##UL
#define INTMAX_C(c) c##L
#define UINTMAX_C(c) c##UL

/* <float.h> */
#define FLT_RADIX 2
#define FLT_ROUNDS 1
#define FLT_EVAL_METHOD 0
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_DECIMAL_DIG 9
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MAX_10_EXP 38
#define FLT_HAS_SUBNORM 1
#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_TRUE_MIN 0x1p-149f
#define FLT_MAX 0x1.fffffep127f
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_DECIMAL_DIG 17
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MAX_10_EXP 308
#define DBL_HAS_SUBNORM 1
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_TRUE_MIN 0x1p-1074
#define DBL_MAX 0x1.fffffffffffffp1023

/* <math.h> */
typedef float float_t;
typedef double double_t;
#define NAN __nan__
#define INFINITY __inf__
#define HUGE_VALF __inf__
#define HUGE_VAL 1e999
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define fpclassify(x) _Generic((x) + 0, float: kiln_classifyf_, default: kiln_classify_)(x)
#define isnormal(x) (fpclassify(x) == FP_NORMAL)
#define isgreater(x, y) ((x) > (y))
#define isgreaterequal(x, y) ((x) >= (y))
#define isless(x, y) ((x) < (y))
#define islessequal(x, y) ((x) <= (y))
#define fmin(...) kiln_fmin_(__VA_ARGS__)
#define fminf(...) kiln_fminf_(__VA_ARGS__)
#define fmax(...) kiln_fmax_(__VA_ARGS__)
#define fmaxf(...) kiln_fmaxf_(__VA_ARGS__)

/* These are macros under gcc and clang, so a source's `#ifndef round` must find them here too. */
#define sqrt sqrt
#define sqrtf sqrtf
#define fabs fabs
#define fabsf fabsf
#define fma fma
#define fmaf fmaf
#define floor floor
#define floorf floorf
#define ceil ceil
#define ceilf ceilf
#define trunc trunc
#define truncf truncf
#define rint rint
#define rintf rintf
#define nearbyint nearbyint
#define nearbyintf nearbyintf
#define round round
#define roundf roundf
#define copysign copysign
#define copysignf copysignf
#define memcpy memcpy
#define memmove memmove
#define memset memset
#define isinf isinf
#define signbit signbit
#define exp exp
#define expf expf
#define exp2 exp2
#define exp2f exp2f
#define expm1 expm1
#define expm1f expm1f
#define log log
#define logf logf
#define log2 log2
#define log2f log2f
#define log10 log10
#define log10f log10f
#define log1p log1p
#define log1pf log1pf
#define pow pow
#define powf powf
#define cbrt cbrt
#define cbrtf cbrtf
#define hypot hypot
#define hypotf hypotf
#define sin sin
#define sinf sinf
#define cos cos
#define cosf cosf
#define tan tan
#define tanf tanf
#define asin asin
#define asinf asinf
#define acos acos
#define acosf acosf
#define atan atan
#define atanf atanf
#define atan2 atan2
#define atan2f atan2f
#define sinh sinh
#define sinhf sinhf
#define cosh cosh
#define coshf coshf
#define tanh tanh
#define tanhf tanhf
#define asinh asinh
#define asinhf asinhf
#define acosh acosh
#define acoshf acoshf
#define atanh atanh
#define atanhf atanhf
#define erf erf
#define erff erff
#define erfc erfc
#define erfcf erfcf
#define tgamma tgamma
#define tgammaf tgammaf
#define lgamma lgamma
#define lgammaf lgammaf
#define isnan isnan
#define isfinite isfinite
#define isunordered isunordered
#define islessgreater islessgreater
