/* sin, cos, sincos and tan. */
#ifndef KILN_MATHS_TRIG_H
#define KILN_MATHS_TRIG_H

#include "huge_angle.h"

/* Beyond this, three parts of pi are too few. */
static const float kiln_huge_anglef_ = 0x1p18f;
static const double kiln_huge_angle_ = 0x1p32;

/* The sine of a + halves pi / 2, negated if the top bit of `sign` is set. r = a - n pi lies within
 * pi / 2, and the sine is that of r, negated if the last bit of t is set. Near pi / 2 the
 * polynomial may pass 1. */
static inline float kiln_sinef_(float a, float n, float t, uint64_t halves, uint32_t sign)
{
    float r = fmaf(n, -kiln_pi_lowestf_, fmaf(n, -kiln_pi_lowf_, fmaf(n, -kiln_pif_, a)));
    uint32_t parity = kiln_f32_bits_(t) << 31;
    if (a > kiln_huge_anglef_) {
        const kiln_angle_ angle = kiln_reduce_huge_(a, 0, halves);
        r = (float)angle.high;
        parity = (uint32_t)(angle.parity >> 32);
    }
    const float z = kiln_pinf_(r * r), y = fmaf(r, z * kiln_sin_polyf_(z), r);
    return kiln_flipf_(kiln_clampf_(y, -1, 1), parity ^ sign);
}

static inline double kiln_sine_(double a, double n, double t, uint64_t halves, uint64_t sign)
{
    double r = fma(n, -kiln_pi_lowest_, fma(n, -kiln_pi_low_, fma(n, -kiln_pi_, a)));
    uint64_t parity = kiln_f64_bits_(t) << 63;
    if (a > kiln_huge_angle_) {
        const kiln_angle_ angle = kiln_reduce_huge_(a, 0, halves);
        r = angle.high;
        parity = angle.parity;
    }
    const double z = kiln_pin_(r * r), y = fma(r, z * kiln_sin_poly_(z), r);
    return kiln_flip_(kiln_clamp_(y, -1, 1), parity ^ sign);
}

static inline float kiln_sinf_(float x)
{
    const float a = fabsf(x), t = fmaf(a, kiln_inverse_pif_, kiln_rounderf_);
    return kiln_sinef_(a, t - kiln_rounderf_, t, 0, kiln_f32_bits_(x));
}

static inline double kiln_sin_(double x)
{
    const double a = fabs(x), t = fma(a, kiln_inverse_pi_, kiln_rounder_);
    return kiln_sine_(a, t - kiln_rounder_, t, 0, kiln_f64_bits_(x));
}

static inline float kiln_cosf_(float x)
{
    const float a = fabsf(x), t = kiln_pinf_(fmaf(a, kiln_inverse_pif_, 0.5f) + kiln_rounderf_);
    return kiln_sinef_(a, kiln_pinf_(t - kiln_rounderf_) - 0.5f, t, 1, 0);
}

static inline double kiln_cos_(double x)
{
    const double a = fabs(x), t = kiln_pin_(fma(a, kiln_inverse_pi_, 0.5) + kiln_rounder_);
    return kiln_sine_(a, kiln_pin_(t - kiln_rounder_) - 0.5, t, 1, 0);
}

static inline void kiln_sincosf_(float x, float *sine, float *cosine)
{
    *sine = kiln_sinf_(x);
    *cosine = kiln_cosf_(x);
}

static inline void kiln_sincos_(double x, double *sine, double *cosine)
{
    *sine = kiln_sin_(x);
    *cosine = kiln_cos_(x);
}

/* tan(r + low) is (r + above) / (1 + below), and after an odd number of right angles it is the
 * inverse, negated. One step of Newton's divides the sums as if they were not rounded. */
static inline float kiln_tangentf_(float r, float low, uint32_t parity)
{
    const float z = kiln_pinf_(r * r);
    const float above = fmaf(z, fmaf(r, kiln_tan_polyf_(z), low), low);
    const float below = kiln_pinf_(z * kiln_tan_below_polyf_(z));
    const int is_odd = (int32_t)parity < 0;
    const float top = is_odd ? 1 : r, top_low = is_odd ? below : above;
    const float bottom = is_odd ? r : 1, bottom_low = is_odd ? above : below;
    const float inverse = kiln_pinf_(1 / (bottom + bottom_low));
    const float y = kiln_pinf_(top + top_low) * inverse;
    return fmaf(fmaf(-y, bottom_low, fmaf(-y, bottom, top) + top_low), inverse, y);
}

static inline double kiln_tangent_(double r, double low, uint64_t parity)
{
    const double z = kiln_pin_(r * r);
    const double above = fma(z, fma(r, kiln_tan_poly_(z), low), low);
    const double below = kiln_pin_(z * kiln_tan_below_poly_(z));
    const int is_odd = (int64_t)parity < 0;
    const double top = is_odd ? 1 : r, top_low = is_odd ? below : above;
    const double bottom = is_odd ? r : 1, bottom_low = is_odd ? above : below;
    const double inverse = kiln_pin_(1 / (bottom + bottom_low));
    const double y = kiln_pin_(top + top_low) * inverse;
    return fma(fma(-y, bottom_low, fma(-y, bottom, top) + top_low), inverse, y);
}

static inline float kiln_tanf_(float x)
{
    const float a = fabsf(x), t = fmaf(a, 2 * kiln_inverse_pif_, kiln_rounderf_);
    const float n = kiln_pinf_(t - kiln_rounderf_), first = fmaf(n, -kiln_pif_ / 2, a);
    const float second = kiln_pinf_(n * (kiln_pi_lowf_ / 2));
    float r = kiln_pinf_(first - second);
    float low = kiln_pinf_(kiln_pinf_(first - r) - second) - fmaf(n, kiln_pi_lowf_ / 2, -second);
    low = fmaf(n, -kiln_pi_lowestf_ / 2, low);
    uint32_t parity = kiln_f32_bits_(t) << 31;
    if (a > kiln_huge_anglef_) {
        const kiln_angle_ angle = kiln_reduce_huge_(a, 1, 0);
        r = kiln_pinf_((float)angle.high);
        low = (float)(angle.high - r);
        parity = (uint32_t)(angle.parity >> 32);
    }
    const float y = kiln_flipf_(kiln_tangentf_(r, low, parity), parity ^ kiln_f32_bits_(x));
    return a < 0x1p-30f ? x : y; /* math=fast would lose the sign of a zero */
}

static inline double kiln_tan_(double x)
{
    const double a = fabs(x), t = fma(a, 2 * kiln_inverse_pi_, kiln_rounder_);
    const double n = kiln_pin_(t - kiln_rounder_), first = fma(n, -kiln_pi_ / 2, a);
    const double second = kiln_pin_(n * (kiln_pi_low_ / 2));
    double r = kiln_pin_(first - second);
    double low = kiln_pin_(kiln_pin_(first - r) - second) - fma(n, kiln_pi_low_ / 2, -second);
    low = fma(n, -kiln_pi_lowest_ / 2, low);
    uint64_t parity = kiln_f64_bits_(t) << 63;
    if (a > kiln_huge_angle_) {
        const kiln_angle_ angle = kiln_reduce_huge_(a, 1, 0);
        r = angle.high;
        low = angle.low;
        parity = angle.parity;
    }
    const double y = kiln_flip_(kiln_tangent_(r, low, parity), parity ^ kiln_f64_bits_(x));
    return a < 0x1p-60 ? x : y;
}

#endif
