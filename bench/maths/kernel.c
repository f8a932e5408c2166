/* One maths function on each element. REAL is the type, and CALL is the statement. */
#include <kiln/kernel.h>

#ifndef REAL
#define REAL float
#define CALL out[i] = powf(x[i], y[i]), more[i] = 0
#endif

KILN_KERNEL(apply, KILN_OUT(REAL, out), KILN_OUT(REAL, more), KILN_IN(REAL, x), KILN_IN(REAL, y),
            KILN_VAL(int64_t, n))
{
    KILN_FOR(i, n) {
        CALL;
    }
}
