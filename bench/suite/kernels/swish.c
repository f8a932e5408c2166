/* The swish activation of a neural network: x times its sigmoid. */
#include <kiln/kernel.h>

KILN_KERNEL(swish, KILN_IN(float, x), KILN_OUT(float, y), KILN_VAL(int, n))
{
    KILN_FOR(i, n) {
        y[i] = x[i] / (1.0f + expf(-x[i]));
    }
}
