export void lennard_jones(uniform const float x[], uniform const float y[], uniform const float z[],
                          uniform const int neighbours[], uniform float energy[], uniform int n)
{
    foreach (i = 0 ... n) {
        float sum = 0;
        for (uniform int k = 0; k < LISTED; k++) {
            int j = neighbours[k * n + i];
            if (j != i) {
                float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
                float r2 = dx * dx + dy * dy + dz * dz;
                if (r2 < 6.25f) {
                    float s2 = 1.0f / (r2 + 0.5f);
                    float s6 = s2 * s2 * s2;
                    sum += 4.0f * s6 * (s6 - 1.0f);
                }
            }
        }
        energy[i] = sum;
    }
}
