/* asin, acos, atan and atan2. Each result is 0, 1 or 2 right angles and a small angle. */
#ifndef KILN_MATHS_ARC_H
#define KILN_MATHS_ARC_H

#include "steps.h"

/* `turn` is kiln_right_angle_af_ times the number of right angles. */
static inline float kiln_turnf_(float turn, float angle)
{
    return fmaf(turn, kiln_right_angle_bf_, angle);
}

static inline double kiln_turn_(double turn, double angle)
{
    return fma(turn, kiln_right_angle_b_, angle);
}

/* Above 1/2, asin(a) is pi / 2 - 2 asin(sqrt((1 - a) / 2)). */
static inline float kiln_asinf_(float x)
{
    const float a = fabsf(x), far = fmaf(a, -0.5f, 0.5f), root = -2 * sqrtf(far);
    const int is_near = a <= 0.5f;
    const float z = kiln_pinf_(is_near ? a * a : far), u = is_near ? a : root;
    const float start = kiln_turnf_(is_near ? 0 : kiln_right_angle_af_, u);
    return copysignf(fmaf(u, z * kiln_asin_polyf_(z), start), x);
}

static inline double kiln_asin_(double x)
{
    const double a = fabs(x), far = fma(a, -0.5, 0.5), root = -2 * sqrt(far);
    const int is_near = a <= 0.5;
    const double z = kiln_pin_(is_near ? a * a : far), u = is_near ? a : root;
    const double start = kiln_turn_(is_near ? 0 : kiln_right_angle_a_, u);
    return copysign(fma(u, z * kiln_asin_poly_(z), start), x);
}

static inline float kiln_acosf_(float x)
{
    const float a = fabsf(x), far = fmaf(a, -0.5f, 0.5f), root = 2 * sqrtf(far);
    const int is_near = a <= 0.5f;
    const float z = kiln_pinf_(is_near ? a * a : far);
    const float u = kiln_flipf_(is_near ? -a : root, kiln_f32_bits_(x));
    const float turn = is_near ? kiln_right_angle_af_ : x < 0 ? 2 * kiln_right_angle_af_ : 0;
    return fmaf(u, z * kiln_asin_polyf_(z), kiln_turnf_(turn, u));
}

static inline double kiln_acos_(double x)
{
    const double a = fabs(x), far = fma(a, -0.5, 0.5), root = 2 * sqrt(far);
    const int is_near = a <= 0.5;
    const double z = kiln_pin_(is_near ? a * a : far);
    const double u = kiln_flip_(is_near ? -a : root, kiln_f64_bits_(x));
    const double turn = is_near ? kiln_right_angle_a_ : x < 0 ? 2 * kiln_right_angle_a_ : 0;
    return fma(u, z * kiln_asin_poly_(z), kiln_turn_(turn, u));
}

/* n right angles and atan(t), for |t| <= 1. The first sum is exact where the second is large. */
static inline float kiln_turned_atanf_(float n, float t)
{
    const float z = kiln_pinf_(t * t), start = kiln_pinf_(fmaf(n, kiln_pif_ / 2, t));
    return start + kiln_pinf_(fmaf(t, z * kiln_atan_polyf_(z), n * (kiln_pi_lowf_ / 2)));
}

static inline double kiln_turned_atan_(double n, double t)
{
    const double z = kiln_pin_(t * t), start = kiln_pin_(fma(n, kiln_pi_ / 2, t));
    return start + kiln_pin_(fma(t, z * kiln_atan_poly_(z), n * (kiln_pi_low_ / 2)));
}

static inline float kiln_atanf_(float x)
{
    const float a = fabsf(x), inverse = -1 / kiln_pinf_(a);
    return copysignf(kiln_turned_atanf_(a > 1 ? 1.0f : 0, a > 1 ? inverse : a), x);
}

static inline double kiln_atan_(double x)
{
    const double a = fabs(x), inverse = -1 / kiln_pin_(a);
    return copysign(kiln_turned_atan_(a > 1 ? 1.0 : 0, a > 1 ? inverse : a), x);
}

static inline float kiln_atan2f_(float y, float x)
{
    const float a = fabsf(x), b = fabsf(y);
    const int is_steep = b > a, is_left = (int32_t)kiln_f32_bits_(x) < 0;
    float t = kiln_pinf_((is_steep ? -a : b) / (is_steep ? b : a));
    if (a == b) /* two zeros or two infinities have no quotient */
        t = a == 0 ? 0 : 1.0f;
    const float n = is_steep ? 1 : is_left ? 2.0f : 0;
    return copysignf(kiln_turned_atanf_(n, kiln_flipf_(t, kiln_f32_bits_(x))), y);
}

static inline double kiln_atan2_(double y, double x)
{
    const double a = fabs(x), b = fabs(y);
    const int is_steep = b > a, is_left = (int64_t)kiln_f64_bits_(x) < 0;
    double t = kiln_pin_((is_steep ? -a : b) / (is_steep ? b : a));
    if (a == b) /* two zeros or two infinities have no quotient */
        t = a == 0 ? 0 : 1.0;
    const double n = is_steep ? 1 : is_left ? 2.0 : 0;
    return copysign(kiln_turned_atan_(n, kiln_flip_(t, kiln_f64_bits_(x))), y);
}

#endif
