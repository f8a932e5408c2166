/* A polynomial by Horner's rule. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int, degree, 15), KILN_TABLE(float, coefficients, 64))

KILN_KERNEL(polynomial, KILN_IN(float, x), KILN_OUT(float, y), KILN_VAL(int, n))
{
    KILN_FOR(i, n) {
        float sum = KILN_PARAM(coefficients)[KILN_PARAM(degree)];
        for (int k = KILN_PARAM(degree) - 1; k >= 0; k--)
            sum = sum * x[i] + KILN_PARAM(coefficients)[k];
        y[i] = sum;
    }
}
