/* STREAM's triad. */
#include <kiln/kernel.h>

KILN_KERNEL(triad, KILN_IN(double, b), KILN_IN(double, c), KILN_OUT(double, a),
            KILN_VAL(double, factor), KILN_VAL(int64_t, n))
{
    KILN_FOR(i, n) {
        a[i] = b[i] + factor * c[i];
    }
}
