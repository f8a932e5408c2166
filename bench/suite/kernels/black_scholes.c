/* The Black-Scholes prices of European options. */
#include <kiln/kernel.h>

#define RATE 0.02f
#define VOLATILITY 0.3f

static float normal_cdf(float x)
{
    return 0.5f * erfcf(-x * 0.70710678f);
}

KILN_KERNEL(black_scholes, KILN_IN(float, spot), KILN_IN(float, strike), KILN_IN(float, years),
            KILN_OUT(float, call), KILN_OUT(float, put), KILN_VAL(int, n))
{
    KILN_FOR(i, n) {
        float s = spot[i], k = strike[i], t = years[i];
        float spread = VOLATILITY * sqrtf(t);
        float d1 = (logf(s / k) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * t) / spread;
        float d2 = d1 - spread;
        float discounted = k * expf(-RATE * t);
        float price = s * normal_cdf(d1) - discounted * normal_cdf(d2);
        call[i] = price;
        put[i] = price - s + discounted;
    }
}
