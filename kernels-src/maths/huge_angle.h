/* Payne and Hanek's reduction of an angle that is too large for a few parts of pi to serve. */
#ifndef KILN_MATHS_HUGE_ANGLE_H
#define KILN_MATHS_HUGE_ANGLE_H

#include "steps.h"

/* An angle is n steps and high + low, which is at most half a step. */
typedef struct {
    double high, low;
    uint64_t parity; /* of n, in the top bit */
} kiln_angle_;

static inline uint64_t kiln_high_product_(uint64_t a, uint64_t b)
{
    const uint64_t a0 = a & 0xffffffff, a1 = a >> 32, b0 = b & 0xffffffff, b1 = b >> 32;
    const uint64_t middle = a1 * b0 + (a0 * b0 >> 32);
    return a1 * b1 + (middle >> 32) + ((a0 * b1 + (middle & 0xffffffff)) >> 32);
}

static inline uint64_t kiln_inverse_pi_from_(uint32_t bit)
{
    const uint32_t word = bit / 64, shift = bit % 64;
    return kiln_inverse_pi_bits_[word] << shift |
           kiln_inverse_pi_bits_[word + 1] >> 1 >> (63 - shift);
}

/* Reduces a + halves * step / 2, where a is at least 2^-11 and a step is pi / 2^finer.
 *
 * a is an integer times a power of two. The bits of 1 / pi before `first` add only even numbers to
 * a / step, and the next 192 give the rest to 127 places. No double cancels more than 62 of them.
 */
static __attribute__((noinline)) kiln_angle_ kiln_reduce_huge_(double a, uint32_t finer,
                                                               uint64_t halves)
{
    if (a == kiln_infinity_)
        return (kiln_angle_){kiln_nan_, kiln_nan_, 0};
    const uint64_t bits = kiln_f64_bits_(a), whole = (bits & 0x000fffffffffffff) | 1UL << 52;
    const uint32_t first = (uint32_t)(bits >> 52) - 1075 + 63 + finer;
    const uint64_t second = kiln_inverse_pi_from_(first + 64), part = whole * second;
    const uint64_t bottom = part + kiln_high_product_(whole, kiln_inverse_pi_from_(first + 128));
    const uint64_t top = whole * kiln_inverse_pi_from_(first) + kiln_high_product_(whole, second) +
                         (bottom < part) + (halves << 62);

    /* The signed fraction, in units of 2^-64, from three pieces that doubles hold exactly. */
    const double large = (double)(int64_t)(top >> 10 << 11);
    const double middle =
        kiln_pin_((double)(int64_t)((top & 0x3ff) << 43 | bottom >> 21) * 0x1p-42);
    const double high = kiln_pin_(large + middle);
    const double low =
        fma((double)(int64_t)(bottom & 0x1fffff), 0x1p-63, kiln_pin_(large - high) + middle);

    const double unit = kiln_pin_(finer ? 0x1p-65 : 0x1p-64), product = kiln_pin_(high * kiln_pi_);
    const double rest = fma(low, kiln_pi_, fma(high, kiln_pi_low_, fma(high, kiln_pi_, -product)));
    const double sum = kiln_pin_(product + rest);
    return (kiln_angle_){sum * unit, kiln_pin_(rest - kiln_pin_(sum - product)) * unit,
                         top + (1UL << 62)};
}

#endif
