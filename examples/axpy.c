#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(float, a, 1)) /* compiled in as a constant */

KILN_KERNEL(axpy, KILN_IN(float, x), KILN_INOUT(float, y), KILN_VAL(int64_t, n))
{
    KILN_FOR(i, n) {
        y[i] += KILN_PARAM(a) * x[i];
    }
}
