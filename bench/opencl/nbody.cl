#include "common.h"

#ifdef FAST
#define INVERSE_ROOT(x) native_rsqrt(x)
#else
#define INVERSE_ROOT(x) (1.0f / sqrt(x))
#endif

/* A work-item takes 16 bodies, since PoCL does not vectorise across a loop. */
kernel void nbody(IN(float, bodies), OUT(float16, out))
{
    global const float *x = bodies, *y = x + COUNT, *z = y + COUNT, *mass = z + COUNT;
    const size_t i = get_global_id(0);
    const float16 own_x = vload16(i, x), own_y = vload16(i, y), own_z = vload16(i, z);
    float16 ax = 0, ay = 0, az = 0;
    for (int j = 0; j < COUNT; j++) {
        const float16 dx = x[j] - own_x, dy = y[j] - own_y, dz = z[j] - own_z;
        const float16 inverse = INVERSE_ROOT(dx * dx + dy * dy + dz * dz + floats[0]);
        const float16 pull = mass[j] * inverse * inverse * inverse;
        ax += pull * dx;
        ay += pull * dy;
        az += pull * dz;
    }
    out[i] = ax;
    out[COUNT / 16 + i] = ay;
    out[COUNT / 8 + i] = az;
}
