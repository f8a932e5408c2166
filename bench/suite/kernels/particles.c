/* One step of falling particles that bounce off the floor, in an array of structs. */
#include <kiln/kernel.h>

#define DT 0.01f

typedef struct {
    float x, y, z;
    float vx, vy, vz;
} particle;

KILN_KERNEL(particles, KILN_IN(particle, before), KILN_OUT(particle, after), KILN_VAL(int, n))
{
    KILN_FOR(i, n) {
        particle p = before[i];
        p.vz -= 9.81f * DT;
        p.x += p.vx * DT;
        p.y += p.vy * DT;
        p.z += p.vz * DT;
        if (p.z < 0) {
            p.z = -p.z;
            p.vz = -0.8f * p.vz;
        }
        after[i] = p;
    }
}
