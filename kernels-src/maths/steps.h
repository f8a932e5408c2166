/* Small steps that the functions share. */
#ifndef KILN_MATHS_STEPS_H
#define KILN_MATHS_STEPS_H

#include "coefficients.h"

static const float kiln_infinityf_ = 1e38f * 1e38f;
static const double kiln_infinity_ = 1e308 * 1e308;
static const float kiln_nanf_ = 1e38f * 1e38f * 0;
static const double kiln_nan_ = 1e308 * 1e308 * 0;

/* A sum with this is rounded to an integer, which stands in its last bits. */
static const float kiln_rounderf_ = 0x1.8p23f;
static const double kiln_rounder_ = 0x1.8p52;

/* A number that is the sum of two. */
typedef struct {
    float high, low;
} kiln_pairf_;

typedef struct {
    double high, low;
} kiln_pair_;

/* Under math=fast, this keeps the operation that made x apart from those that use it. Otherwise it
 * costs nothing. */
static inline float kiln_pinf_(float x)
{
    return kiln_bits_f32_(kiln_f32_bits_(x) ^ kiln_zero_());
}

static inline double kiln_pin_(double x)
{
    return kiln_bits_f64_(kiln_f64_bits_(x) ^ kiln_zero_());
}

/* Unlike fmin() and fmax(), these let a NaN through. */
static inline float kiln_capf_(float x, float most)
{
    return most < x ? most : x;
}

static inline double kiln_cap_(double x, double most)
{
    return most < x ? most : x;
}

static inline float kiln_clampf_(float x, float least, float most)
{
    return kiln_capf_(least > x ? least : x, most);
}

static inline double kiln_clamp_(double x, double least, double most)
{
    return kiln_cap_(least > x ? least : x, most);
}

/* x, negated if the top bit of `sign` is set. */
static inline float kiln_flipf_(float x, uint32_t sign)
{
    return kiln_bits_f32_(kiln_f32_bits_(x) ^ (sign & 0x80000000));
}

static inline double kiln_flip_(double x, uint64_t sign)
{
    return kiln_bits_f64_(kiln_f64_bits_(x) ^ (sign & 0x8000000000000000));
}

#endif
