/* exp, exp2 and expm1. With x = n ln 2 + r, exp(x) is 2^n exp(r), and r is small. */
#ifndef KILN_MATHS_EXP_H
#define KILN_MATHS_EXP_H

#include "steps.h"

typedef struct {
    float r;
    uint32_t n; /* in its last 10 bits */
} kiln_octavesf_;

typedef struct {
    double r;
    uint64_t n; /* in its last 13 bits */
} kiln_octaves_;

/* `bias` is added to n, to make an exponent field of it. */
static inline kiln_octavesf_ kiln_to_octavesf_(float x, float bias)
{
    const float t = fmaf(x, kiln_log2_ef_, kiln_rounderf_ + bias);
    const float n = t - (kiln_rounderf_ + bias);
    const float r = fmaf(n, -kiln_ln2_lowf_, fmaf(n, -kiln_ln2f_, x));
    return (kiln_octavesf_){r, kiln_f32_bits_(t)};
}

static inline kiln_octaves_ kiln_to_octaves_(double x, double bias)
{
    const double t = fma(x, kiln_log2_e_, kiln_rounder_ + bias);
    const double n = t - (kiln_rounder_ + bias);
    const double r = fma(n, -kiln_ln2_low_, fma(n, -kiln_ln2_, x));
    return (kiln_octaves_){r, kiln_f64_bits_(t)};
}

/* The same for x + low, with the bias that kiln_scalef_() takes. */
static inline kiln_octavesf_ kiln_pair_to_octavesf_(float x, float low)
{
    const float t = fmaf(x, kiln_log2_ef_, kiln_rounderf_ + 254);
    const float n = t - (kiln_rounderf_ + 254);
    const float r = fmaf(n, -kiln_ln2f_, x) + fmaf(n, -kiln_ln2_lowf_, low);
    return (kiln_octavesf_){kiln_pinf_(r), kiln_f32_bits_(t)};
}

static inline kiln_octaves_ kiln_pair_to_octaves_(double x, double low)
{
    const double t = fma(x, kiln_log2_e_, kiln_rounder_ + 2046);
    const double n = t - (kiln_rounder_ + 2046);
    const double r = fma(n, -kiln_ln2_, x) + fma(n, -kiln_ln2_low_, low);
    return (kiln_octaves_){kiln_pin_(r), kiln_f64_bits_(t)};
}

/* y 2^(n - 254). It takes two factors to reach infinity and the subnormals. */
static inline float kiln_scalef_(float y, uint32_t n)
{
    const uint32_t half = n >> 1 << 23;
    return kiln_pinf_(y * kiln_bits_f32_(half)) * kiln_bits_f32_((n << 23) - half);
}

/* y 2^(n - 2046). */
static inline double kiln_scale_(double y, uint64_t n)
{
    const uint64_t half = n >> 1 << 52;
    return kiln_pin_(y * kiln_bits_f64_(half)) * kiln_bits_f64_((n << 52) - half);
}

static inline float kiln_from_octavesf_(kiln_octavesf_ x)
{
    return kiln_scalef_(fmaf(fmaf(kiln_exp_polyf_(x.r), x.r, 1), x.r, 1), x.n);
}

static inline double kiln_from_octaves_(kiln_octaves_ x)
{
    return kiln_scale_(fma(fma(kiln_exp_poly_(x.r), x.r, 1), x.r, 1), x.n);
}

static inline float kiln_expf_(float x)
{
    return kiln_from_octavesf_(kiln_to_octavesf_(kiln_clampf_(x, -150, 150), 254));
}

static inline double kiln_exp_(double x)
{
    return kiln_from_octaves_(kiln_to_octaves_(kiln_clamp_(x, -1000, 1000), 2046));
}

/* Here r is a factor: 2^x = r 2^(n - bias). */
static inline kiln_octavesf_ kiln_exp2_partsf_(float x, float bias)
{
    const float t = kiln_pinf_(x + (kiln_rounderf_ + bias));
    const float r = kiln_pinf_(x - kiln_pinf_(t - (kiln_rounderf_ + bias)));
    return (kiln_octavesf_){fmaf(kiln_exp2_polyf_(r), r, 1), kiln_f32_bits_(t)};
}

static inline kiln_octaves_ kiln_exp2_parts_(double x, double bias)
{
    const double t = kiln_pin_(x + (kiln_rounder_ + bias));
    const double r = kiln_pin_(x - kiln_pin_(t - (kiln_rounder_ + bias)));
    return (kiln_octaves_){fma(kiln_exp2_poly_(r), r, 1), kiln_f64_bits_(t)};
}

static inline float kiln_exp2f_(float x)
{
    const kiln_octavesf_ y = kiln_exp2_partsf_(kiln_clampf_(x, -200, 200), 254);
    return kiln_scalef_(y.r, y.n);
}

static inline double kiln_exp2_(double x)
{
    const kiln_octaves_ y = kiln_exp2_parts_(kiln_clamp_(x, -1500, 1500), 2046);
    return kiln_scale_(y.r, y.n);
}

/* (exp(x) - 1) unit, where the bias of x.n is the exponent field of `unit`. The terms that cancel
 * are added first, which is exact. */
static inline float kiln_expm1_timesf_(kiln_octavesf_ x, float unit)
{
    const float scale = kiln_bits_f32_(x.n << 23);
    const float tail = kiln_pinf_(x.r * x.r) * kiln_expm1_polyf_(x.r);
    return fmaf(scale, tail, fmaf(scale, x.r, scale - unit));
}

static inline double kiln_expm1_times_(kiln_octaves_ x, double unit)
{
    const double scale = kiln_bits_f64_(x.n << 52);
    const double tail = kiln_pin_(x.r * x.r) * kiln_expm1_poly_(x.r);
    return fma(scale, tail, fma(scale, x.r, scale - unit));
}

/* By way of its half, since 2^n may overflow where the result does not. */
static inline float kiln_expm1f_(float x)
{
    const float half = kiln_expm1_timesf_(kiln_to_octavesf_(kiln_clampf_(x, -20, 89), 126), 0.5f);
    return fabsf(x) < 0x1p-30f ? x : half + half;
}

static inline double kiln_expm1_(double x)
{
    const double half = kiln_expm1_times_(kiln_to_octaves_(kiln_clamp_(x, -40, 710), 1022), 0.5);
    return fabs(x) < 0x1p-60 ? x : half + half;
}

#endif
