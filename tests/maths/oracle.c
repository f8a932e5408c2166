#include "tests/maths/oracle.h"

#include "base/common.h"
#include "tests/support/test.h"

#include <float.h>
#include <math.h>

static long double rsqrtl(long double x)
{
    return 1 / sqrtl(x);
}

/* clang-format off */
#define ONE(name, low, high) {#name, name##l, NULL, low, high}
#define TWO(name, low, high) {#name, NULL, name##l, low, high}

const struct function functions[FUNCTION_COUNT] = {
    ONE(exp, -750, 750), ONE(exp2, -1100, 1100), ONE(expm1, -750, 750), ONE(log, 0, 4),
    ONE(log2, 0, 4), ONE(log10, 0, 4), ONE(log1p, -1, 4), ONE(sin, -1e3, 1e3),
    ONE(cos, -1e3, 1e3), ONE(tan, -1e3, 1e3), ONE(asin, -1, 1), ONE(acos, -1, 1),
    ONE(atan, -4, 4), ONE(sinh, -712, 712), ONE(cosh, -712, 712), ONE(tanh, -20, 20),
    ONE(erf, -6, 6), ONE(erfc, -6, 28), ONE(cbrt, -8, 8), ONE(rsqrt, 0, 4),
    TWO(pow, 0, 4), TWO(atan2, -4, 4), TWO(hypot, -4, 4),
    ONE(sin, -1e3, 1e3), ONE(cos, -1e3, 1e3), /* these two by sincos() */
};
/* clang-format on */

/* Each comes with both signs. The last is the double that is nearest to a multiple of pi / 2. */
static const double specials[] = {0,
                                  INFINITY,
                                  NAN,
                                  1,
                                  0.5,
                                  2,
                                  3,
                                  2.5,
                                  0x1p24 - 1,
                                  0x1p53 - 1,
                                  FLT_MAX,
                                  FLT_MIN,
                                  0x1p-149,
                                  DBL_MAX,
                                  DBL_MIN,
                                  0x1p-1074,
                                  0x1.6ac5b262ca1ffp849};

static double between(uint64_t *seed, double low, double high)
{
    return low + (high - low) * ((double)(test_random(seed) >> 1) * 0x1p-63);
}

static double any_bits(uint64_t *seed, bool is_float)
{
    const union {
        uint64_t bits;
        double wide;
        float narrow;
    } number = {test_random(seed)};
    return is_float ? number.narrow : number.wide;
}

static double draw(const struct function *function, bool is_float, uint64_t *seed)
{
    const double usual = between(seed, function->low, function->high);
    const int shift = (int)(test_random(seed) % (is_float ? 26 : 55));
    switch (test_random(seed) % 8) {
    case 0:
        return any_bits(seed, is_float);
    case 1:
        return ldexp(usual, shift - 10);
    case 2:
        return copysign(1, usual) + ldexp(between(seed, -1, 1), -shift);
    case 3:
        return (double)(rintl(ldexp(usual, shift - 10)) * M_PI_2l);
    case 4:
        return usual;
    case 5:
        return ldexp(usual, -shift % 12);
    default:
        return between(seed, fmax(function->low, -2), fmin(function->high, 2));
    }
}

/* Few pairs that are drawn apart have a finite power, or sides of like size. */
static double draw_second(const struct function *function, bool is_float, double x, uint64_t *seed)
{
    const uint64_t kind = test_random(seed) % 4;
    if (kind == 0)
        return draw(function, is_float, seed);
    if (function->binary != powl)
        return x * between(seed, -2, 2);
    const double y = between(seed, -1, 1) * (is_float ? 152 : 1080) / log2(fabs(x));
    return kind == 1 ? rint(y) : y;
}

static double special(size_t index)
{
    return index % 2 ? -specials[index / 2] : specials[index / 2];
}

void oracle_draw(const struct function *function, bool is_float, uint64_t seed,
                 struct arguments *out, size_t count)
{
    const size_t xs = 2 * COUNT_OF(specials), ys = function->binary ? xs : 1;
    for (size_t i = 0; i < count; i++) {
        const double x = i < xs * ys ? special(i % xs) : draw(function, is_float, &seed);
        out[i].x = is_float ? (float)x : x;
        const double y = i < xs * ys        ? special(i / xs)
                         : function->binary ? draw_second(function, is_float, out[i].x, &seed)
                                            : 0;
        out[i].y = is_float ? (float)y : y;
    }
}

double oracle_error(const struct function *function, bool is_float, struct arguments at,
                    double result)
{
    const long double truth =
        function->unary ? function->unary(at.x) : function->binary(at.x, at.y);
    const double rounded = is_float ? (float)truth : (double)truth;
    if (isnan(truth) || isnan(result))
        return isnan(truth) && isnan(result) ? 0 : INFINITY;
    if (!signbit(truth) != !signbit(result))
        return INFINITY;
    if (isinf(rounded) || truth == 0)
        return result == rounded ? 0 : INFINITY;
    const int exponent = MAX(ilogbl(truth), (is_float ? FLT_MIN_EXP : DBL_MIN_EXP) - 1);
    const int digits = is_float ? FLT_MANT_DIG : DBL_MANT_DIG;
    return (double)ldexpl(fabsl(result - truth), digits - 1 - exponent);
}
