/* log, log2, log10 and log1p. With x = 2^k (1 + f), log(x) is k ln 2 + log(1 + f), and f is small.
 */
#ifndef KILN_MATHS_LOG_H
#define KILN_MATHS_LOG_H

#include "steps.h"

/* Where the logarithm is infinite or a NaN, so is k, and f is still finite. */
typedef struct {
    float k, f;
} kiln_factorsf_;

typedef struct {
    double k, f;
} kiln_factors_;

/* 1 + f lies between the roots of 1/2 and of 2. */
static inline kiln_factorsf_ kiln_factorf_(float x)
{
    const uint32_t root_half = 0x3f3504f3;
    float more = 0;
    if (kiln_f32_bits_(x) - 0x00800000 >= 0x7f000000) {
        more = x == 0 ? -kiln_infinityf_ : x < 0 ? kiln_nanf_ : x < 1 ? -23 : x;
        x = kiln_pinf_(x) * 0x1p23f;
    }
    const uint32_t bits = kiln_f32_bits_(x) - root_half;
    const float f = kiln_bits_f32_((bits & 0x007fffff) + root_half) - 1;
    return (kiln_factorsf_){kiln_pinf_((float)((int32_t)bits >> 23) + more), kiln_pinf_(f)};
}

static inline kiln_factors_ kiln_factor_(double x)
{
    const uint64_t root_half = 0x3fe6a09e667f3bcd, one = 0x3ff0000000000000;
    double more = -0x1p52 - 1023;
    if (kiln_f64_bits_(x) - 0x0010000000000000 >= 0x7fe0000000000000) {
        more = x == 0 ? -kiln_infinity_ : x < 0 ? kiln_nan_ : x < 1 ? -0x1p52 - 1023 - 52 : x;
        x = kiln_pin_(x) * 0x1p52;
    }
    const uint64_t bits = kiln_f64_bits_(x) + (one - root_half);
    const double f = kiln_bits_f64_((bits & 0x000fffffffffffff) + root_half) - 1;
    const double k = kiln_bits_f64_(bits >> 52 | 0x4330000000000000) + more;
    return (kiln_factors_){kiln_pin_(k), kiln_pin_(f)};
}

static inline float kiln_logf_(float x)
{
    const kiln_factorsf_ m = kiln_factorf_(x);
    return fmaf(m.k, kiln_ln2f_, fmaf(m.f * kiln_log_polyf_(m.f), m.f, m.f));
}

static inline float kiln_log2f_(float x)
{
    const kiln_factorsf_ m = kiln_factorf_(x);
    return m.k + kiln_pinf_(fmaf(m.f, kiln_log2_ef_, kiln_pinf_(m.f * kiln_log2_polyf_(m.f))));
}

static inline float kiln_log10f_(float x)
{
    const kiln_factorsf_ m = kiln_factorf_(x);
    const float tail = fmaf(m.f, kiln_log10_polyf_(m.f), m.k * kiln_short_log10_2_lowf_);
    return fmaf(m.k, kiln_short_log10_2f_, fmaf(m.f, kiln_log10_ef_, tail));
}

/* f - log(1 + f). With s = f / (2 + f), that logarithm is 2 atanh(s), and 2 s is f - s f. */
static inline double kiln_log_shortfall_(double f)
{
    const double s = kiln_pin_(f / kiln_pin_(2 + f)), z = kiln_pin_(s * s);
    return kiln_pin_(s * fma(-z, kiln_log_poly_(z), f));
}

/* k ln 2 + f - shortfall. */
static inline double kiln_log_sum_(double k, double f, double shortfall)
{
    return fma(k, kiln_short_ln2_, f + fma(k, kiln_short_ln2_low_, -shortfall));
}

static inline double kiln_log_(double x)
{
    const kiln_factors_ m = kiln_factor_(x);
    return kiln_log_sum_(m.k, m.f, kiln_log_shortfall_(m.f));
}

static inline double kiln_log2_(double x)
{
    const kiln_factors_ m = kiln_factor_(x);
    const double tail = fma(kiln_log_shortfall_(m.f), -kiln_log2_e_, m.f * kiln_log2_e_low_);
    return m.k + fma(m.f, kiln_log2_e_, tail);
}

static inline double kiln_log10_(double x)
{
    const kiln_factors_ m = kiln_factor_(x);
    const double lows = fma(m.f, kiln_log10_e_low_, m.k * kiln_short_log10_2_low_);
    const double tail = fma(kiln_log_shortfall_(m.f), -kiln_log10_e_, lows);
    return fma(m.k, kiln_short_log10_2_, fma(m.f, kiln_log10_e_, tail));
}

/* Only k comes from 1 + x, which is rounded. f is x 2^-k + (2^-k - 1), and as it lies between -1/4
 * and 1/2, it is exact where that matters. 2^-k may be subnormal, so it starts as 4 times that. */
static inline float kiln_log1pf_(float x)
{
    float more = 0, finite = x;
    if (!(x > -1 && x < kiln_infinityf_)) {
        more = x == -1 ? -kiln_infinityf_ : x < -1 ? kiln_nanf_ : x;
        finite = 0;
    }
    const uint32_t shift = (kiln_f32_bits_(1 + finite) - 0x3f400000) & 0xff800000;
    const float k = (float)((int32_t)shift >> 23) + more;
    const float f = kiln_pinf_(kiln_bits_f32_(kiln_f32_bits_(finite) - shift) +
                               fmaf(kiln_bits_f32_(0x40800000 - shift), 0.25f, -1));
    return copysignf(fmaf(k, kiln_ln2f_, fmaf(f * kiln_log1p_polyf_(f), f, f)), x);
}

static inline double kiln_log1p_(double x)
{
    const uint64_t one = 0x3ff0000000000000;
    double more = -0x1p52 - 1023, finite = x;
    if (!(x > -1 && x < kiln_infinity_)) {
        more = x == -1 ? -kiln_infinity_ : x < -1 ? kiln_nan_ : x;
        finite = 0;
    }
    const uint64_t biased = (kiln_f64_bits_(1 + finite) + 0x0008000000000000) >> 52;
    const uint64_t shift = (biased << 52) - one;
    const double k = kiln_bits_f64_(biased | 0x4330000000000000) + more;
    const double f = kiln_pin_(kiln_bits_f64_(kiln_f64_bits_(finite) - shift) +
                               fma(kiln_bits_f64_(0x4010000000000000 - shift), 0.25, -1));
    const double s = kiln_pin_(f / kiln_pin_(2 + f)), z = kiln_pin_(s * s);
    return copysign(kiln_log_sum_(k, f, kiln_pin_(s * fma(-z, kiln_log1p_poly_(z), f))), x);
}

#endif
