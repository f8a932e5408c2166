/* The accelerations of COUNT bodies, with the softening FLOAT(0). A group of bodies fills the
 * vectors, so no sum needs reordering. */
#include "twin.h"

#include <math.h>

enum { GROUP = 64 };

static inline void accelerate_group(const struct call *call, int64_t first,
                                    const float *restrict bodies, float *restrict out)
{
    const int64_t n = COUNT;
    const float *x = bodies, *y = x + n, *z = y + n, *mass = z + n, softening = FLOAT(0);
    float ax[GROUP] = {0}, ay[GROUP] = {0}, az[GROUP] = {0};
    for (int64_t j = 0; j < n; j++)
        for (int i = 0; i < GROUP; i++) {
            const float dx = x[j] - x[first + i], dy = y[j] - y[first + i];
            const float dz = z[j] - z[first + i];
            const float inverse = 1.0F / sqrtf(dx * dx + dy * dy + dz * dz + softening);
            const float pull = mass[j] * inverse * inverse * inverse;
            ax[i] += pull * dx;
            ay[i] += pull * dy;
            az[i] += pull * dz;
        }
    for (int i = 0; i < GROUP; i++) {
        out[first + i] = ax[i];
        out[n + first + i] = ay[i];
        out[2 * n + first + i] = az[i];
    }
}

TWIN(static, COUNT / GROUP, accelerate_group(call, GROUP *i, BUFFER(0), BUFFER(1)))
