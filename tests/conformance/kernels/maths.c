/* Floating-point results that compilers like to change. */
#include "maths.h"
#include "verdict.h"

#include <kiln/kernel.h>

#define WITH_CONSTANTS(first, second)                                                              \
    {                                                                                              \
        const double x = (first), y = (second);                                                    \
        double *out = results;                                                                     \
        MATHS_CALL_ALL                                                                             \
        results += MATHS_STRIDE;                                                                   \
    }

KILN_KERNEL(folded, KILN_OUT(double, results)){MATHS_CONSTANTS(WITH_CONSTANTS)}

KILN_KERNEL(computed, KILN_OUT(double, results), KILN_IN(double, pairs), KILN_VAL(int64_t, n))
{
    KILN_FOR(i, n) {
        const double x = pairs[2 * i], y = pairs[2 * i + 1];
        double *out = results + i * MATHS_STRIDE;
        MATHS_CALL_ALL
    }
}

/* `in` holds interleaved complex numbers: n of a, then n of b. */
KILN_KERNEL(products, KILN_OUT(float, out), KILN_IN(float, in), KILN_VAL(int64_t, n))
{
    const float *a = in, *b = in + 2 * n;
    KILN_FOR(i, n) {
        out[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
        out[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
    }
    KILN_FOR(i, n)
        out[2 * n + i] = a[i] * b[i] + a[n + i];
    KILN_FOR(i, n)
        out[3 * n + i] = a[i] / 3.0f + b[i] - b[i];
}

/* Each case is checked on a constant and on the same value read at run time. */
#define CHECK_CLASSES(one)                                                                         \
    EXPECT(fpclassify(0 * (one)) == FP_ZERO && fpclassify(NAN * (one)) == FP_NAN);                 \
    EXPECT(fpclassify(FLT_MIN / 2 * (float)(one)) == FP_SUBNORMAL);                                \
    EXPECT(fpclassify(FLT_MIN / 2 * (double)(one)) == FP_NORMAL);                                  \
    EXPECT(fpclassify(-INFINITY *(one)) == FP_INFINITE && isnormal(one));                          \
    EXPECT(isnan(NAN *(one)) && !isnan(INFINITY * (one)) && !isfinite(INFINITY * (one)));          \
    EXPECT(isinf(-INFINITY *(one)) && !isinf(DBL_MAX * (one)) && isfinite(DBL_MAX * (one)));       \
    EXPECT(signbit(-0.0 * (one)) && !signbit(0.0 * (one)) && signbit(-(0.0f * (float)(one))));     \
    EXPECT(isunordered(NAN, one) && !isless(NAN, one) && !isgreaterequal(NAN, one));               \
    EXPECT(islessgreater(2.0, one) && !islessgreater(NAN, one) && islessequal(one, 1.0));          \
    EXPECT(fmin(NAN, one) == 1 && fmin(one, NAN) == 1 && isnan(fmin(NAN, NAN * (one))));           \
    EXPECT(fmaxf(NAN, (float)(one)) == 1 && fmaxf((float)(one), NAN) == 1);                        \
    EXPECT(fmin(2, one) == 1 && fmax(2, one) == 2 && fminf(-1, (float)(one)) == -1);               \
    *out++ = fmin(0.0 * (one), -0.0 * (one));                                                      \
    *out++ = fmin(-0.0 * (one), 0.0 * (one));                                                      \
    *out++ = fmaxf(0.0f * (float)(one), -0.0f * (float)(one));                                     \
    *out++ = fmaxf(-0.0f * (float)(one), 0.0f * (float)(one));                                     \
    *out++ = isinf(-INFINITY * (one));                                                             \
    *out++ = isinf(INFINITY * (float)(one));                                                       \
    *out++ = signbit(-(one));                                                                      \
    *out++ = signbit(-(float)(one));                                                               \
    *out++ = isnan(NAN * (one));                                                                   \
    *out++ = copysign(one, NAN)

/* `out` gets what C leaves open, and the tiers must still agree on. */
KILN_KERNEL(classes, KILN_INOUT(struct verdict, verdict), KILN_OUT(double, out),
            KILN_VAL(double, one))
{
    CHECK_CLASSES(1.0);
    CHECK_CLASSES(one);
}

KILN_KERNEL(band, KILN_OUT(double, out), KILN_VAL(double, fmin), KILN_VAL(float, fmaxf))
{
    out[0] = fmax(fmin, fmaxf);
    out[1] = fminf((float)fmin, fmaxf);
}

/* Stand-ins for old C libraries, as portable code has them. Each is off in some way. */
#ifndef round
#define round(x) floor((x) + 0.5)
#endif
#ifndef log2
#define log2(x) (log(x) / 0.693)
#endif
#ifndef fmaxf
#define fmaxf(a, b) ((a) > (b) ? (a) : (b))
#endif
#ifndef signbit
#define signbit(x) ((x) < 0)
#endif

KILN_KERNEL(stand_ins, KILN_INOUT(struct verdict, verdict), KILN_VAL(double, one))
{
    EXPECT(round(-2.5 * one) == -2);
    EXPECT(log2(8 * one) > 3);
    EXPECT(isnan(fmaxf((float)one, NAN)));
    EXPECT(signbit(-0.0 * one));
}
