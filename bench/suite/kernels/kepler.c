/* Solves Kepler's equation by Newton's method, in doubles. */
#include <kiln/kernel.h>

KILN_KERNEL(kepler, KILN_IN(double, mean_anomaly), KILN_IN(double, eccentricity),
            KILN_OUT(double, anomaly), KILN_VAL(int, n))
{
    KILN_FOR(i, n) {
        double m = mean_anomaly[i], e = eccentricity[i];
        double x = m;
        for (int k = 0; k < 20; k++) {
            double step = (x - e * sin(x) - m) / (1.0 - e * cos(x));
            x -= step;
            if (fabs(step) < 1e-10)
                break;
        }
        anomaly[i] = x;
    }
}
