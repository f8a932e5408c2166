/* The C language and library as kernels see them under NVRTC. Not for users.
 *
 * A GPU unit stands in a namespace. So these functions hide CUDA's overloads, by which sqrt(2.0f)
 * would be a float, and a kernel file's own `min` or `float3` hides CUDA's. */
#ifndef KILN_DETAIL_GPU_LIBC_H
#define KILN_DETAIL_GPU_LIBC_H

/* clang-format off */

#undef unix
#undef linux
#define restrict __restrict__
#define _Bool bool
#define _Alignas(x) alignas(x)
#define _Alignof(type) alignof(type)
#define _Static_assert static_assert
#define KILN_INLINE_ static __forceinline__

#undef NULL
#define NULL nullptr
#define EOF (-1)
#undef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))

/* ---- <math.h> ---- */

typedef float float_t;
typedef double double_t;
/* The only constant expressions for these that NVRTC 12.0 takes. 0.0f / 0.0f has its sign set. */
#define NAN (-(0.0f / 0.0f))
#define INFINITY (1.0f / 0.0f)
#define HUGE_VALF INFINITY
#define HUGE_VAL (1.0 / 0.0)

#define KILN_UNARY_(result, name) KILN_INLINE_ result name(double x) { return ::name(x); }
#define KILN_BINARY_(name, type) \
    KILN_INLINE_ double name(double x, type y) { return ::name(x, y); }
#define KILN_REAL_UNARY_(a, b, c, d) \
    KILN_UNARY_(double, a) KILN_UNARY_(double, b) KILN_UNARY_(double, c) KILN_UNARY_(double, d)
KILN_REAL_UNARY_(acos, asin, atan, cos) KILN_REAL_UNARY_(sin, tan, acosh, asinh)
KILN_REAL_UNARY_(atanh, cosh, sinh, tanh) KILN_REAL_UNARY_(exp, exp2, expm1, log)
KILN_REAL_UNARY_(log10, log1p, log2, logb) KILN_REAL_UNARY_(cbrt, fabs, sqrt, erf)
KILN_REAL_UNARY_(erfc, lgamma, tgamma, ceil) KILN_REAL_UNARY_(floor, nearbyint, rint, round)
KILN_UNARY_(double, trunc) KILN_UNARY_(int, ilogb) KILN_UNARY_(long, lrint)
KILN_UNARY_(long, lround) KILN_UNARY_(long long, llrint) KILN_UNARY_(long long, llround)
KILN_BINARY_(atan2, double) KILN_BINARY_(hypot, double) KILN_BINARY_(pow, double)
KILN_BINARY_(fmod, double) KILN_BINARY_(remainder, double) KILN_BINARY_(copysign, double)
KILN_BINARY_(nextafter, double) KILN_BINARY_(fdim, double) KILN_BINARY_(frexp, int *)
KILN_BINARY_(ldexp, int) KILN_BINARY_(scalbn, int) KILN_BINARY_(scalbln, long)
KILN_BINARY_(modf, double *)
KILN_INLINE_ double fma(double x, double y, double z) { return ::fma(x, y, z); }
KILN_INLINE_ double remquo(double x, double y, int *quotient) { return ::remquo(x, y, quotient); }

/* The choice between -0 and +0 that the CPU's builds make. */
#define KILN_PICK_(name, type, op) \
    KILN_INLINE_ type name(type a, type b) { return ((a op b) | (b != b)) ? a : b; }
KILN_PICK_(fmin, double, <) KILN_PICK_(fminf, float, <)
KILN_PICK_(fmax, double, >) KILN_PICK_(fmaxf, float, >)

enum { FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL };
template <class T> KILN_INLINE_ int fpclassify(T x)
{
    const T size = x < 0 ? -x : x, least = sizeof x == sizeof(float) ? FLT_MIN : DBL_MIN;
    return x != x ? FP_NAN : isinf(x) ? FP_INFINITE : x == 0 ? FP_ZERO
                  : size < least ? FP_SUBNORMAL : FP_NORMAL;
}
#undef isinf
#undef signbit
#define isinf(x) (::isinf(x) != 0)
#define signbit(x) (::signbit(x) != 0)
#define isnormal(x) (fpclassify(x) == FP_NORMAL)
#define isgreater(x, y) ((x) > (y))
#define isgreaterequal(x, y) ((x) >= (y))
#define isless(x, y) ((x) < (y))
#define islessequal(x, y) ((x) <= (y))
KILN_INLINE_ int islessgreater(double x, double y) { return x < y || x > y; }
KILN_INLINE_ int isunordered(double x, double y) { return x != x || y != y; }

/* ---- <string.h> and <stdio.h>: CUDA has memcpy, memset and printf ---- */

KILN_INLINE_ void *memmove(void *dst, const void *src, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        const size_t at = dst < src ? i : n - 1 - i;
        ((char *)dst)[at] = ((const char *)src)[at];
    }
    return dst;
}

KILN_INLINE_ int kiln_compare_(const void *left, const void *right, size_t n, bool is_text)
{
    const unsigned char *a = (const unsigned char *)left, *b = (const unsigned char *)right;
    for (size_t i = 0; i < n; i++)
        if (a[i] != b[i] || (is_text && !a[i]))
            return a[i] - b[i];
    return 0;
}

KILN_INLINE_ size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

KILN_INLINE_ int memcmp(const void *a, const void *b, size_t n) { return kiln_compare_(a, b, n, 0); }
KILN_INLINE_ int strncmp(const char *a, const char *b, size_t n) { return kiln_compare_(a, b, n, 1); }
KILN_INLINE_ int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }
KILN_INLINE_ int puts(const char *text) { return printf("%s\n", text); }
KILN_INLINE_ int putchar(int c) { return printf("%c", c), (unsigned char)c; }

/* ---- gcc's bit functions ---- */

#define __builtin_popcount(x) __popc(x)
#define __builtin_popcountl(x) __popcll(x)
#define __builtin_popcountll(x) __popcll(x)
#define __builtin_parity(x) (__popc(x) & 1)
#define __builtin_parityl(x) (__popcll(x) & 1)
#define __builtin_parityll(x) (__popcll(x) & 1)
#define __builtin_ffs(x) __ffs(x)
#define __builtin_ffsl(x) __ffsll(x)
#define __builtin_ffsll(x) __ffsll(x)
#define __builtin_clz(x) __clz(x)
#define __builtin_clzl(x) __clzll(x)
#define __builtin_clzll(x) __clzll(x)
#define __builtin_ctz(x) __clz(__brev(x))
#define __builtin_ctzl(x) __clzll(__brevll(x))
#define __builtin_ctzll(x) __clzll(__brevll(x))
#define __builtin_bswap16(x) ((uint16_t)__byte_perm(x, 0, 0x01))
#define __builtin_bswap32(x) __byte_perm(x, 0, 0x0123)
#define __builtin_bswap64(x) kiln_swap_(x)
#define __builtin_prefetch(address, ...) ((void)(address))
KILN_INLINE_ uint64_t kiln_swap_(uint64_t x)
{
    return (uint64_t)__builtin_bswap32((uint32_t)x) << 32 | __builtin_bswap32((uint32_t)(x >> 32));
}

/* clang-format on */

#endif
