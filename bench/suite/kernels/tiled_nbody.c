/* Gravity between `n` bodies, a multiple of 256, which pass through shared memory. */
#include <kiln/kernel.h>

#define BLOCK 256

typedef struct {
    float x, y, z, mass;
} body;

KILN_KERNEL(tiled_nbody, KILN_IN(body, bodies), KILN_OUT(float, acceleration), KILN_VAL(int, n))
{
    KILN_SHARED body tile[BLOCK];
    int t = kiln_thread_id();
    int i = kiln_block_id() * BLOCK + t;
    body self = bodies[i];
    float ax = 0, ay = 0, az = 0;
    for (int start = 0; start < n; start += BLOCK) {
        tile[t] = bodies[start + t];
        kiln_barrier();
        for (int j = 0; j < BLOCK; j++) {
            float dx = tile[j].x - self.x;
            float dy = tile[j].y - self.y;
            float dz = tile[j].z - self.z;
            float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = tile[j].mass * inverse * inverse * inverse;
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        kiln_barrier();
    }
    acceleration[3 * i] = ax;
    acceleration[3 * i + 1] = ay;
    acceleration[3 * i + 2] = az;
}
