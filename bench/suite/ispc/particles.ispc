#define DT 0.01f

struct particle {
    float x, y, z;
    float vx, vy, vz;
};

export void particles(uniform const particle before[], uniform particle after[], uniform int n)
{
    foreach (i = 0 ... n) {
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
