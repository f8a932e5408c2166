struct body {
    float x, y, z, mass;
};

export void nbody(uniform const body bodies[], uniform float acceleration[], uniform int n)
{
    foreach (i = 0 ... n) {
        body self = bodies[i];
        float ax = 0, ay = 0, az = 0;
        for (uniform int j = 0; j < n; j++) {
            float dx = bodies[j].x - self.x;
            float dy = bodies[j].y - self.y;
            float dz = bodies[j].z - self.z;
            float inverse = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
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
