#include "common.h"

typedef struct {
    float x, y, z, mass;
} body;

KERNEL(BLOCK, 1) tiled_nbody(IN(body, bodies), OUT(float, acceleration), int n)
{
    local body tile[BLOCK];
    int t = get_local_id(0), i = get_global_id(0);
    body self = bodies[i];
    float ax = 0, ay = 0, az = 0;
    for (int start = 0; start < n; start += BLOCK) {
        tile[t] = bodies[start + t];
        BARRIER();
        for (int j = 0; j < BLOCK; j++) {
            float dx = tile[j].x - self.x;
            float dy = tile[j].y - self.y;
            float dz = tile[j].z - self.z;
            float inverse = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = tile[j].mass * inverse * inverse * inverse;
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        BARRIER();
    }
    acceleration[3 * i] = ax;
    acceleration[3 * i + 1] = ay;
    acceleration[3 * i + 2] = az;
}
