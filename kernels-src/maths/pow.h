/* pow, as exp(y log(x)). The product may be in the hundreds, so the logarithm needs some ten bits
 * more than the format has. */
#ifndef KILN_MATHS_POW_H
#define KILN_MATHS_POW_H

#include "exp.h"
#include "log.h"

/* k ln 2 + 2 s + 2/3 s^3 + ..., where s = f / (2 + f). What each rounding of these first terms
 * loses is gathered in `low`. */
static inline kiln_pairf_ kiln_log_pairf_(float x)
{
    const float two_thirds = 2.0f / 3;
    const kiln_factorsf_ m = kiln_factorf_(x);
    const float inverse = kiln_pinf_(1 / kiln_pinf_(2 + m.f)), s = kiln_pinf_(m.f * inverse);
    const float s_low = kiln_pinf_(fmaf(-s, m.f, fmaf(s, -2, m.f)) * inverse);
    const float z = kiln_pinf_(s * s), cube = kiln_pinf_(s * z);
    const float cube_low = fmaf(s, fmaf(s, s, -z), fmaf(s, z, -cube));
    const float start = fmaf(cube, two_thirds, kiln_pinf_(s + s));
    const float sum = fmaf(m.k, kiln_short_ln2f_, start);
    float low = fmaf(cube, two_thirds, fmaf(s, 2, -start));
    low = fmaf(cube_low, fmaf(z, 0.4f, two_thirds), low);
    low = fmaf(kiln_pinf_(s_low + s_low), fmaf(z, 1 + z, 1), low);
    low = kiln_pinf_(low + kiln_pinf_(fmaf(m.k, kiln_short_ln2f_, -sum) + start));
    low = fmaf(cube, kiln_pow_polyf_(z), fmaf(m.k, kiln_short_ln2_lowf_, low));
    const float high = kiln_pinf_(sum + low);
    return (kiln_pairf_){fabsf(m.k) < kiln_infinityf_ ? high : m.k, low - kiln_pinf_(high - sum)};
}

static inline kiln_pair_ kiln_log_pair_(double x)
{
    const double two_thirds = 2.0 / 3;
    const kiln_factors_ m = kiln_factor_(x);
    const double inverse = kiln_pin_(1 / kiln_pin_(2 + m.f)), s = kiln_pin_(m.f * inverse);
    const double s_low = kiln_pin_(fma(-s, m.f, fma(s, -2, m.f)) * inverse);
    const double z = kiln_pin_(s * s), cube = kiln_pin_(s * z);
    const double cube_low = fma(s, fma(s, s, -z), fma(s, z, -cube));
    const double start = fma(cube, two_thirds, kiln_pin_(s + s));
    const double sum = fma(m.k, kiln_short_ln2_, start);
    double low = fma(cube, two_thirds, fma(s, 2, -start));
    low = fma(cube_low, fma(z, 0.4, two_thirds), low);
    low = fma(kiln_pin_(s_low + s_low), fma(z, 1 + z, 1), low);
    low = kiln_pin_(low + kiln_pin_(fma(m.k, kiln_short_ln2_, -sum) + start));
    low = fma(cube, kiln_pow_poly_(z), fma(m.k, kiln_short_ln2_low_, low));
    const double high = kiln_pin_(sum + low);
    return (kiln_pair_){fabs(m.k) < kiln_infinity_ ? high : m.k, low - kiln_pin_(high - sum)};
}

static inline float kiln_powf_(float x, float y)
{
    if (y == 2)
        return kiln_pinf_(x * x);
    const float a = fabsf(x), reach = 150;
    const kiln_pairf_ logarithm = kiln_log_pairf_(a);
    float high = kiln_pinf_(kiln_pinf_(y) * logarithm.high);
    float low = fmaf(y, logarithm.low, fmaf(y, logarithm.high, -high));
    if (!(fabsf(high) < reach)) {
        high = y == 0 || a == 1 ? 0 : kiln_clampf_(high, -reach, reach);
        low = 0;
    }
    float power = kiln_from_octavesf_(kiln_pair_to_octavesf_(high, low));
    if ((int32_t)kiln_f32_bits_(x) < 0) {
        const float half = 0.5f * kiln_pinf_(y);
        const float of_whole = rintf(half) == half ? power : -power;
        power = rintf(y) == y ? of_whole : a == 0 || a == kiln_infinityf_ ? power : kiln_nanf_;
    }
    return power;
}

static inline double kiln_pow_(double x, double y)
{
    if (y == 2)
        return kiln_pin_(x * x);
    const double a = fabs(x), reach = 1000;
    const kiln_pair_ logarithm = kiln_log_pair_(a);
    double high = kiln_pin_(kiln_pin_(y) * logarithm.high);
    double low = fma(y, logarithm.low, fma(y, logarithm.high, -high));
    if (!(fabs(high) < reach)) {
        high = y == 0 || a == 1 ? 0 : kiln_clamp_(high, -reach, reach);
        low = 0;
    }
    double power = kiln_from_octaves_(kiln_pair_to_octaves_(high, low));
    if ((int64_t)kiln_f64_bits_(x) < 0) {
        const double half = 0.5 * kiln_pin_(y);
        const double of_whole = rint(half) == half ? power : -power;
        power = rint(y) == y ? of_whole : a == 0 || a == kiln_infinity_ ? power : kiln_nan_;
    }
    return power;
}

#endif
