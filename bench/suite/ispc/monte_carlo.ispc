static inline uint32 mix(uint32 x)
{
    x = (x ^ (x >> 16)) * 0x85ebca6bu;
    x = (x ^ (x >> 13)) * 0xc2b2ae35u;
    return x ^ (x >> 16);
}

/* ISPC warns that it converts an unsigned integer slowly, so this one is made signed. */
static inline float random_unit(uint32 counter)
{
    return (int)((mix(counter) >> 8) + 1) * (1.0f / 16777216.0f);
}

export void monte_carlo(uniform float payoff[], uniform int n, uniform int seed)
{
    foreach (i = 0 ... n) {
        uint32 counter = seed + i * 2 * STEPS;
        float price = 100.0f, total = 0;
        for (uniform int step = 0; step < STEPS; step++) {
            float u = random_unit(counter++);
            float v = random_unit(counter++);
            float z = sqrt(-2.0f * log(u)) * cos(6.2831853f * v);
            price *= exp(0.001f + 0.05f * z);
            total += price;
        }
        payoff[i] = max(total / STEPS - 100.0f, 0.0f);
    }
}
