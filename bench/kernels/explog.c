/* The softplus of each element, times a Gaussian. */
#include <kiln/kernel.h>

KILN_KERNEL(explog, KILN_IN(float, x), KILN_OUT(float, y), KILN_VAL(int64_t, n))
{
    KILN_FOR(i, n) {
        y[i] = logf(1.0F + expf(x[i])) * expf(-0.5F * x[i] * x[i]);
    }
}
