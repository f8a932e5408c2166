/* cbrt, hypot and rsqrt. */
#ifndef KILN_MATHS_ROOTS_H
#define KILN_MATHS_ROOTS_H

#include "steps.h"

/* Improves r, which is within 4% of a^(-1/3), by the series of (1 - e)^(-1/3). */
static inline float kiln_inverse_cbrtf_(float a, float r)
{
    const float e = fmaf(-a * r, r * r, 1);
    return fmaf(r * e, fmaf(fmaf(e, 14.0f / 81, 2.0f / 9), e, 1.0f / 3), r);
}

static inline double kiln_inverse_cbrt_(double a, double r)
{
    const double e = fma(-a * r, r * r, 1);
    return fma(r * e, fma(fma(e, 14.0 / 81, 2.0 / 9), e, 1.0 / 3), r);
}

/* The root of a, by one step of Newton's from r, which is near its inverse. */
static inline float kiln_cbrt_fromf_(float a, float r)
{
    const float square = kiln_pinf_(r * r), y = kiln_pinf_(a * square);
    return fmaf(fmaf(-y, y * y, a), square * (1.0f / 3), y);
}

static inline double kiln_cbrt_from_(double a, double r)
{
    const double square = kiln_pin_(r * r), y = kiln_pin_(a * square);
    return fma(fma(-y, y * y, a), square * (1.0 / 3), y);
}

/* A number's bits are roughly its logarithm, so a third of them gives a first guess. A tiny number
 * is scaled, or Newton's step would underflow. */
static inline float kiln_cbrtf_(float x)
{
    const float size = fabsf(x), a = kiln_pinf_(size < 0x1p-90f ? size * 0x1p90f : size);
    const float guess = kiln_bits_f32_(0x54a20000 - (kiln_f32_bits_(a) >> 16) * 0x5555);
    const float y = kiln_cbrt_fromf_(a, kiln_inverse_cbrtf_(a, guess));
    return a == 0 || a == kiln_infinityf_ ? x : copysignf(size < 0x1p-90f ? y * 0x1p-30f : y, x);
}

static inline double kiln_cbrt_(double x)
{
    const double size = fabs(x), a = kiln_pin_(size < 0x1p-900 ? size * 0x1p900 : size);
    const double guess =
        kiln_bits_f64_(0x553ec00000000000 - (kiln_f64_bits_(a) >> 32) * 0x55555555);
    const double r = kiln_inverse_cbrt_(a, guess), e = fma(-a * r, r * r, 1);
    const double y = kiln_cbrt_from_(a, fma(kiln_pin_(r * (1.0 / 3)), e, r));
    return a == 0 || a == kiln_infinity_ ? x : copysign(size < 0x1p-900 ? y * 0x1p-300 : y, x);
}

/* Where the squares would overflow or underflow, the sides are scaled. */
static inline float kiln_hypotf_(float x, float y)
{
    const float a = fabsf(x), b = fabsf(y);
    float large = a > b ? a : b, small = a > b ? b : a, scale = 1;
    if (!(large > 0x1p-50f && large < 0x1p60f && small == small)) {
        const int is_infinite = a == kiln_infinityf_ || b == kiln_infinityf_;
        const float factor = large < 1 ? 0x1p90f : 0x1p-90f;
        scale = large < 1 ? 0x1p-90f : 0x1p90f;
        large = is_infinite ? kiln_infinityf_ : kiln_pinf_(large * factor);
        small = is_infinite ? 0 : kiln_pinf_(small * factor);
    }
    return kiln_pinf_(sqrtf(fmaf(large, large, small * small))) * scale;
}

static inline double kiln_hypot_(double x, double y)
{
    const double a = fabs(x), b = fabs(y);
    double large = a > b ? a : b, small = a > b ? b : a, scale = 1;
    if (!(large > 0x1p-450 && large < 0x1p500 && small == small)) {
        const int is_infinite = a == kiln_infinity_ || b == kiln_infinity_;
        const double factor = large < 1 ? 0x1p600 : 0x1p-600;
        scale = large < 1 ? 0x1p-600 : 0x1p600;
        large = is_infinite ? kiln_infinity_ : kiln_pin_(large * factor);
        small = is_infinite ? 0 : kiln_pin_(small * factor);
    }
    return kiln_pin_(sqrt(fma(large, large, small * small))) * scale;
}

static inline float kiln_rsqrtf_(float x)
{
    return 1 / kiln_pinf_(sqrtf(x));
}

static inline double kiln_rsqrt_(double x)
{
    return 1 / kiln_pin_(sqrt(x));
}

#endif
