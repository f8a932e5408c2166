/* sinh, cosh and tanh. */
#ifndef KILN_MATHS_HYPERBOLIC_H
#define KILN_MATHS_HYPERBOLIC_H

#include "exp.h"

/* For a = n ln 2 + r, with up = 2^n / 4 and down = 2^-n / 4, half of sinh(a) or of cosh(a) is
 *     (up -+ down) cosh(r) + (up +- down) sinh(r).
 * It is halved so that `up` does not overflow before the result does. */
typedef struct {
    float up, down, r;
} kiln_hyperbolicf_;

typedef struct {
    double up, down, r;
} kiln_hyperbolic_;

static inline kiln_hyperbolicf_ kiln_hyperbolic_partsf_(float x)
{
    const kiln_octavesf_ a = kiln_to_octavesf_(kiln_capf_(fabsf(x), 89.5f), 125);
    const float up = kiln_bits_f32_(a.n << 23);
    const uint32_t down = (250U << 23) - kiln_f32_bits_(kiln_capf_(up, 0x1p60f));
    return (kiln_hyperbolicf_){up, kiln_bits_f32_(down), a.r};
}

static inline kiln_hyperbolic_ kiln_hyperbolic_parts_(double x)
{
    const kiln_octaves_ a = kiln_to_octaves_(kiln_cap_(fabs(x), 710.5), 1021);
    const double up = kiln_bits_f64_(a.n << 52);
    const uint64_t down = (2042UL << 52) - kiln_f64_bits_(kiln_cap_(up, 0x1p60));
    return (kiln_hyperbolic_){up, kiln_bits_f64_(down), a.r};
}

/* start + even (cosh(r) - 1) + odd sinh(r) */
static inline float kiln_hyperbolic_sumf_(float start, float even, float odd, float r)
{
    const float z = kiln_pinf_(r * r);
    const float tail = fmaf(even, kiln_cosh_polyf_(z), kiln_pinf_(odd * r) * kiln_sinh_polyf_(z));
    return kiln_pinf_(fmaf(tail, z, fmaf(odd, r, start)));
}

static inline double kiln_hyperbolic_sum_(double start, double even, double odd, double r)
{
    const double z = kiln_pin_(r * r);
    const double tail = fma(even, kiln_cosh_poly_(z), kiln_pin_(odd * r) * kiln_sinh_poly_(z));
    return kiln_pin_(fma(tail, z, fma(odd, r, start)));
}

static inline float kiln_sinhf_(float x)
{
    const kiln_hyperbolicf_ a = kiln_hyperbolic_partsf_(x);
    const float even = kiln_pinf_(a.up - a.down), odd = kiln_pinf_(a.up + a.down);
    const float lost = kiln_pinf_(a.up - even) - a.down;
    const float y = 2 * kiln_pinf_(even + kiln_hyperbolic_sumf_(lost, even, odd, a.r));
    return fabsf(x) < 0x1p-30f ? x : copysignf(y, x);
}

static inline double kiln_sinh_(double x)
{
    const kiln_hyperbolic_ a = kiln_hyperbolic_parts_(x);
    const double even = kiln_pin_(a.up - a.down), odd = kiln_pin_(a.up + a.down);
    const double lost = kiln_pin_(a.up - even) - a.down;
    const double y = 2 * kiln_pin_(even + kiln_hyperbolic_sum_(lost, even, odd, a.r));
    return fabs(x) < 0x1p-60 ? x : copysign(y, x);
}

static inline float kiln_coshf_(float x)
{
    const kiln_hyperbolicf_ a = kiln_hyperbolic_partsf_(x);
    const float even = a.up + a.down, odd = kiln_pinf_(a.up - a.down);
    return 2 * kiln_pinf_(a.up + kiln_hyperbolic_sumf_(a.down, even, odd, a.r));
}

static inline double kiln_cosh_(double x)
{
    const kiln_hyperbolic_ a = kiln_hyperbolic_parts_(x);
    const double even = a.up + a.down, odd = kiln_pin_(a.up - a.down);
    return 2 * kiln_pin_(a.up + kiln_hyperbolic_sum_(a.down, even, odd, a.r));
}

/* q / (q + 2), where q = expm1(2 |x|). One step of Newton's takes out the errors of the sum and of
 * the quotient. */
static inline float kiln_tanhf_(float x)
{
    const float a = kiln_capf_(fabsf(x), 10);
    const float q = kiln_expm1_timesf_(kiln_to_octavesf_(kiln_pinf_(a + a), 127), 1);
    const float d = kiln_pinf_(q + 2), lost = q - kiln_pinf_(d - 2);
    const float inverse = kiln_pinf_(1 / d), y = q * inverse;
    return copysignf(fmaf(fmaf(-y, lost, fmaf(-y, d, q)), inverse, y), x);
}

static inline double kiln_tanh_(double x)
{
    const double a = kiln_cap_(fabs(x), 20);
    const double q = kiln_expm1_times_(kiln_to_octaves_(kiln_pin_(a + a), 1023), 1);
    const double d = kiln_pin_(q + 2), lost = q - kiln_pin_(d - 2);
    const double inverse = kiln_pin_(1 / d), y = q * inverse;
    return copysign(fma(fma(-y, lost, fma(-y, d, q)), inverse, y), x);
}

#endif
