/* The Lennard-Jones energy of each atom, from a list of its neighbours and with a cutoff. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int, listed, 32))

KILN_KERNEL(lennard_jones, KILN_IN(float, x), KILN_IN(float, y), KILN_IN(float, z),
            KILN_IN(int, neighbours), KILN_OUT(float, energy), KILN_VAL(int, n))
{
    KILN_FOR(i, n) {
        float sum = 0;
        for (int k = 0; k < KILN_PARAM(listed); k++) {
            int j = neighbours[k * n + i];
            if (j == i)
                continue;
            float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            float r2 = dx * dx + dy * dy + dz * dz;
            if (r2 < 6.25f) {
                float s2 = 1.0f / (r2 + 0.5f);
                float s6 = s2 * s2 * s2;
                sum += 4.0f * s6 * (s6 - 1.0f);
            }
        }
        energy[i] = sum;
    }
}
