/* The kernels of every_float.c. FUNCTION is a name such as exp. */
#include <kiln/kernel.h>

#ifndef FUNCTION
#define FUNCTION exp
#endif

#ifdef COMPUTE
#define PASTE(a, b) a##b
#define FOR_FLOAT(name) PASTE(name, f)

KILN_KERNEL(compute, KILN_OUT(float, results), KILN_IN(float, x), KILN_VAL(int64_t, n))
{
    KILN_FOR(i, n)
        results[i] = FOR_FLOAT(FUNCTION)(x[i]);
}

#else /* It is built as written, so its functions are the platform's, and in vector                \
                   form. */
#define rsqrt(x) (1 / sqrt(x))

static int64_t bits_of(double x)
{
    int64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* The bits of an error in ulp, which are ordered as it is. See oracle_error(). */
static inline int64_t error_of(float result, double truth)
{
    const int64_t field = bits_of(truth) >> 52 & 0x7ff, least = 1023 - 126;
    const int64_t ulps_bits = (2 * 1023 + 23 - (field < least ? least : field)) << 52;
    double ulps = 0;
    memcpy(&ulps, &ulps_bits, sizeof ulps);
    const double got = result, rounded = (float)truth;
    const int64_t error = bits_of(fabs(got - truth) * ulps) & INT64_MAX, wrong = bits_of(INFINITY);
    const int64_t of_number = fabs(got) == INFINITY && got == rounded ? 0 : error;
    const int64_t of_signed = (bits_of(got) ^ bits_of(truth)) < 0 ? wrong : of_number;
    return truth == truth ? of_signed : got == got ? wrong : 0;
}

/* The worst error in each span. The vector functions are slow where their results are infinite or
 * NaNs, so a span with the same truth at both ends is taken to have it throughout. */
KILN_KERNEL(judge, KILN_OUT(int64_t, worst), KILN_IN(float, results), KILN_IN(float, x),
            KILN_VAL(int64_t, spans), KILN_VAL(int64_t, span))
{
    KILN_FOR(k, spans) {
        const float *at = x + k * span, *got = results + k * span;
        const double first = FUNCTION((double)at[0]), last = FUNCTION((double)at[span - 1]);
        int64_t most = 0;
        if (first == last || (first != first && last != last)) {
            for (int64_t i = 0; i < span; i++) {
                const int64_t error = error_of(got[i], first);
                most = error > most ? error : most;
            }
        } else {
            for (int64_t i = 0; i < span; i++) {
                const int64_t error = error_of(got[i], FUNCTION((double)at[i]));
                most = error > most ? error : most;
            }
        }
        worst[k] = most;
    }
}
#endif
