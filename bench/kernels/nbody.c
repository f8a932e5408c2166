/* Gravity between all pairs of `n` bodies, a multiple of GROUP. `bodies` holds all x, then all y, z
 * and masses; `out` the accelerations likewise. */
#include <kiln/kernel.h>

enum { GROUP = 64 };

KILN_KERNEL(nbody, KILN_IN(float, bodies), KILN_OUT(float, out), KILN_VAL(float, softening),
            KILN_VAL(int64_t, n))
{
    const float *x = bodies, *y = x + n, *z = y + n, *mass = z + n;
    KILN_PRIVATE(float, ax, GROUP);
    KILN_PRIVATE(float, ay, GROUP);
    KILN_PRIVATE(float, az, GROUP);
    KILN_FOR_BLOCKS(group, n / GROUP) {
        const int64_t first = group * GROUP;
        KILN_FOR_THREADS(i, GROUP) {
            KILN_AT(ax, i) = KILN_AT(ay, i) = KILN_AT(az, i) = 0;
        }
        for (int64_t j = 0; j < n; j++) {
            KILN_FOR_THREADS(i, GROUP) {
                const float dx = x[j] - x[first + i], dy = y[j] - y[first + i];
                const float dz = z[j] - z[first + i];
                const float inverse = 1.0F / sqrtf(dx * dx + dy * dy + dz * dz + softening);
                const float pull = mass[j] * inverse * inverse * inverse;
                KILN_AT(ax, i) += pull * dx;
                KILN_AT(ay, i) += pull * dy;
                KILN_AT(az, i) += pull * dz;
            }
        }
        KILN_FOR_THREADS(i, GROUP) {
            out[first + i] = KILN_AT(ax, i);
            out[n + first + i] = KILN_AT(ay, i);
            out[2 * n + first + i] = KILN_AT(az, i);
        }
    }
}
