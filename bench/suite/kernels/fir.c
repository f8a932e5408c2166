/* A FIR filter. `signal` has `length - 1` more samples than `out`. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int, length, 23), KILN_TABLE(float, taps, 64))

KILN_KERNEL(fir, KILN_IN(float, signal), KILN_OUT(float, out), KILN_VAL(int, n))
{
    KILN_FOR(i, n) {
        float sum = 0;
        for (int k = 0; k < KILN_PARAM(length); k++)
            sum += KILN_PARAM(taps)[k] * signal[i + k];
        out[i] = sum;
    }
}
