/* The payoff of an Asian option on each random path, with a hashed counter for randomness. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int, steps, 16))

static uint32_t mix(uint32_t x)
{
    x = (x ^ (x >> 16)) * 0x85ebca6bu;
    x = (x ^ (x >> 13)) * 0xc2b2ae35u;
    return x ^ (x >> 16);
}

/* Above 0, and up to 1. */
static float random_unit(uint32_t counter)
{
    return ((mix(counter) >> 8) + 1) * (1.0f / 16777216.0f);
}

KILN_KERNEL(monte_carlo, KILN_OUT(float, payoff), KILN_VAL(int, n), KILN_VAL(int, seed))
{
    KILN_FOR(i, n) {
        uint32_t counter = seed + i * 2 * KILN_PARAM(steps);
        float price = 100.0f, total = 0;
        for (int step = 0; step < KILN_PARAM(steps); step++) {
            float u = random_unit(counter++);
            float v = random_unit(counter++);
            float z = sqrtf(-2.0f * logf(u)) * cosf(6.2831853f * v);
            price *= expf(0.001f + 0.05f * z);
            total += price;
        }
        payoff[i] = fmaxf(total / KILN_PARAM(steps) - 100.0f, 0.0f);
    }
}
