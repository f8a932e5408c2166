/* erf and erfc. */
#ifndef KILN_MATHS_ERF_H
#define KILN_MATHS_ERF_H

#include "exp.h"

/* From 1 on it is 1 - erfc(a), where erfc(a) needs fewer digits the smaller it is. */
static inline float kiln_erff_(float x)
{
    const float a = fabsf(x), near = fmaf(a, kiln_erf_polyf_(kiln_pinf_(a * a)), a);
    const float beyond = kiln_pinf_(kiln_capf_(a, 4) - 1);
    const kiln_octavesf_ rest = kiln_exp2_partsf_(kiln_erf_far_polyf_(beyond), 127);
    const float far = fmaf(-rest.r, kiln_bits_f32_(rest.n << 23), 1);
    return copysignf(a < 1 ? near : far, x);
}

static inline double kiln_erf_(double x)
{
    const double a = fabs(x), near = fma(a, kiln_erf_poly_(kiln_pin_(a * a)), a);
    const double beyond = kiln_pin_(kiln_cap_(a, 6) - 1);
    const kiln_octaves_ rest = kiln_exp2_parts_(kiln_erf_far_poly_(beyond), 1023);
    const double far = fma(-rest.r, kiln_bits_f64_(rest.n << 52), 1);
    return copysign(a < 1 ? near : far, x);
}

/* (a - pivot) / (a + pivot), mended by one step of Newton's. */
static inline float kiln_erfc_variablef_(float a)
{
    const float pivot = 2, inverse = kiln_pinf_(1 / kiln_pinf_(a + pivot));
    const float above = fmaf(-2 * pivot, inverse, 2), q = kiln_pinf_(above - 1);
    return fmaf(fmaf(-q, a, fmaf(above, -pivot, a)), inverse, q);
}

static inline double kiln_erfc_variable_(double a)
{
    const double pivot = 3, inverse = kiln_pin_(1 / kiln_pin_(a + pivot));
    const double above = fma(-2 * pivot, inverse, 2), q = kiln_pin_(above - 1);
    return fma(fma(-q, a, fma(above, -pivot, a)), inverse, q);
}

/* exp(-a^2) (1 + p) / (1.625 a + 0.9375), where p is within 0.1. Only the last step rounds a number
 * of the result's size: the others have small results, or what they lose is kept. */
static inline float kiln_erfcf_(float x)
{
    const float a = kiln_capf_(fabsf(x), 10.125f), square = kiln_pinf_(a * a);
    const kiln_octavesf_ e = kiln_pair_to_octavesf_(-square, fmaf(-a, a, square));
    const float top = kiln_pinf_(1 + e.r);
    const float tail = fmaf(e.r * e.r, kiln_exp_polyf_(e.r), e.r - kiln_pinf_(top - 1));
    const float top_low = fmaf(top + tail, kiln_erfc_polyf_(kiln_erfc_variablef_(a)), tail);
    const float d = fmaf(a, 1.625f, 0.9375f), d_low = fmaf(a, 1.625f, 0.9375f - d);
    const float inverse = kiln_pinf_(1 / d), y = kiln_pinf_(top + top_low) * inverse;
    const float mended = fmaf(fmaf(-y, d_low, fmaf(-y, d, top) + top_low), inverse, y);
    const float result = kiln_pinf_(kiln_scalef_(mended, e.n));
    return x < 0 ? 2 - result : result;
}

static inline double kiln_erfc_(double x)
{
    const double a = kiln_cap_(fabs(x), 27.25), square = kiln_pin_(a * a);
    const kiln_octaves_ e = kiln_pair_to_octaves_(-square, fma(-a, a, square));
    const double top = kiln_pin_(1 + e.r);
    const double tail = fma(e.r * e.r, kiln_exp_poly_(e.r), e.r - kiln_pin_(top - 1));
    const double top_low = fma(top + tail, kiln_erfc_poly_(kiln_erfc_variable_(a)), tail);
    const double d = fma(a, 1.625, 0.9375), d_low = fma(a, 1.625, 0.9375 - d);
    const double inverse = kiln_pin_(1 / d), y = kiln_pin_(top + top_low) * inverse;
    const double mended = fma(fma(-y, d_low, fma(-y, d, top) + top_low), inverse, y);
    const double result = kiln_pin_(kiln_scale_(mended, e.n));
    return x < 0 ? 2 - result : result;
}

#endif
