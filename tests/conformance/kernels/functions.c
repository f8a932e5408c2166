/* Each of Kiln's own maths functions on its own n arguments, in the order of tests/maths/oracle.c.
 * Results replace them, and second arguments follow them: with one buffer, a kernel has one body,
 * and builds in half the time. */
#include <kiln/kernel.h>

/* C has had these only since C23. */
float rsqrtf(float x);
double rsqrt(double x);

#define HALVES(real, f)                                                                            \
    static real sine##f(real x)                                                                    \
    {                                                                                              \
        real s = 0, c = 0;                                                                         \
        sincos##f(x, &s, &c);                                                                      \
        return s;                                                                                  \
    }                                                                                              \
    static real cosine##f(real x)                                                                  \
    {                                                                                              \
        real s = 0, c = 0;                                                                         \
        sincos##f(x, &s, &c);                                                                      \
        return c;                                                                                  \
    }

/* clang-format off */
#define EACH(call) KILN_FOR(i, n) x[at + i] = call; at += n;
#define ONE(name) EACH(name(x[at + i]))
#define TWO(name) EACH(name(x[at + i], x[25 * n + at + i]))
#define ALL(f) \
    int64_t at = 0; \
    ONE(exp##f) ONE(exp2##f) ONE(expm1##f) ONE(log##f) ONE(log2##f) ONE(log10##f) ONE(log1p##f) \
    ONE(sin##f) ONE(cos##f) ONE(tan##f) ONE(asin##f) ONE(acos##f) ONE(atan##f) ONE(sinh##f) \
    ONE(cosh##f) ONE(tanh##f) ONE(erf##f) ONE(erfc##f) ONE(cbrt##f) ONE(rsqrt##f) \
    TWO(pow##f) TWO(atan2##f) TWO(hypot##f) ONE(sine##f) ONE(cosine##f) \
    (void)at;

HALVES(float, f)
HALVES(double, )

KILN_KERNEL(floats, KILN_INOUT(float, x), KILN_VAL(int64_t, n))
{
    ALL(f)
}

KILN_KERNEL(doubles, KILN_INOUT(double, x), KILN_VAL(int64_t, n))
{
    ALL()
}
/* clang-format on */
