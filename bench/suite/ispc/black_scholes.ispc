#define RATE 0.02f
#define VOLATILITY 0.3f

/* ISPC has no erfc. This is formula 7.1.26 of Abramowitz and Stegun, whose error is absolute, so it
 * does less work than C's erfcf. */
static inline float erfc(float x)
{
    float t = 1.0f / (1.0f + 0.3275911f * abs(x));
    float sum = (1.061405429f * t - 1.453152027f) * t + 1.421413741f;
    float tail = ((sum * t - 0.284496736f) * t + 0.254829592f) * t * exp(-x * x);
    return x < 0 ? 2.0f - tail : tail;
}

static inline float normal_cdf(float x)
{
    return 0.5f * erfc(-x * 0.70710678f);
}

export void black_scholes(uniform const float spot[], uniform const float strike[],
                          uniform const float years[], uniform float call[], uniform float put[],
                          uniform int n)
{
    foreach (i = 0 ... n) {
        float s = spot[i], k = strike[i], t = years[i];
        float spread = VOLATILITY * sqrt(t);
        float d1 = (log(s / k) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * t) / spread;
        float d2 = d1 - spread;
        float discounted = k * exp(-RATE * t);
        float price = s * normal_cdf(d1) - discounted * normal_cdf(d2);
        call[i] = price;
        put[i] = price - s + discounted;
    }
}
