/* The acceleration of each body by the gravity of all. */
#include <kiln/kernel.h>

typedef struct {
    float x, y, z, mass;
} body;

KILN_KERNEL(nbody, KILN_IN(body, bodies), KILN_OUT(float, acceleration), KILN_VAL(int, n))
{
    KILN_FOR(i, n) {
        body self = bodies[i];
        float ax = 0, ay = 0, az = 0;
        for (int j = 0; j < n; j++) {
            float dx = bodies[j].x - self.x;
            float dy = bodies[j].y - self.y;
            float dz = bodies[j].z - self.z;
            float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = bodies[j].mass * inverse * inverse * inverse;
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        acceleration[3 * i] = ax;
        acceleration[3 * i + 1] = ay;
        acceleration[3 * i + 2] = az;
    }
}
