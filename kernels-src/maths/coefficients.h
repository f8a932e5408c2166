/* Written by coefficients.py: do not edit. */
#ifndef KILN_MATHS_COEFFICIENTS_H
#define KILN_MATHS_COEFFICIENTS_H

/* A constant with a `low` is the sum of its parts. */
static const float kiln_ln2f_ = 0x1.62e43p-1f;
static const float kiln_ln2_lowf_ = -0x1.05c61p-29f;
static const float kiln_log2_ef_ = 0x1.715476p0f;
static const float kiln_log10_ef_ = 0x1.bcb7b2p-2f;
static const float kiln_pif_ = 0x1.921fb6p1f;
static const float kiln_pi_lowf_ = -0x1.777a5cp-24f;
static const float kiln_pi_lowestf_ = -0x1.ee59dap-49f;
static const float kiln_inverse_pif_ = 0x1.45f306p-2f;

/* A first part times any exponent is exact, and a second part is positive. */
static const float kiln_short_ln2f_ = 0x1.62e4p-1f;
static const float kiln_short_ln2_lowf_ = 0x1.7f7d1cp-20f;
static const float kiln_short_log10_2f_ = 0x1.344p-2f;
static const float kiln_short_log10_2_lowf_ = 0x1.3509f8p-18f;

/* Their product is much nearer to pi / 2 than any one number is. */
static const float kiln_right_angle_af_ = 0x1.17d2fap0f;
static const float kiln_right_angle_bf_ = 0x1.6fe31ep0f;

/* (exp(x) - 1 - x) / x^2 */
static inline float kiln_exp_polyf_(float x)
{
    float p = 0x1.6a5e04p-10f;
    p = fmaf(p, x, 0x1.123ac8p-7f);
    p = fmaf(p, x, 0x1.5558a2p-5f);
    p = fmaf(p, x, 0x1.55549p-3f);
    return fmaf(p, x, 0x1.fffffcp-2f);
}

/* The same, for an error that is small beside exp(x) - 1. */
static inline float kiln_expm1_polyf_(float x)
{
    float p = 0x1.9e1152p-13f;
    p = fmaf(p, x, 0x1.6d4388p-10f);
    p = fmaf(p, x, 0x1.111304p-7f);
    p = fmaf(p, x, 0x1.5554fp-5f);
    p = fmaf(p, x, 0x1.555554p-3f);
    return fmaf(p, x, 0x1p-1f);
}

/* (2^x - 1) / x */
static inline float kiln_exp2_polyf_(float x)
{
    float p = 0x1.3eb4ccp-13f;
    p = fmaf(p, x, 0x1.5f0b86p-10f);
    p = fmaf(p, x, 0x1.3b3208p-7f);
    p = fmaf(p, x, 0x1.c6af76p-5f);
    p = fmaf(p, x, 0x1.ebfbd6p-3f);
    return fmaf(p, x, 0x1.62e43p-1f);
}

/* (cosh(r) - 1) / x, where x = r^2 */
static inline float kiln_cosh_polyf_(float x)
{
    float p = 0x1.6d5168p-10f;
    p = fmaf(p, x, 0x1.5554e4p-5f);
    return fmaf(p, x, 0x1p-1f);
}

/* (sinh(r) / r - 1) / x, where x = r^2 */
static inline float kiln_sinh_polyf_(float x)
{
    float p = 0x1.a293aap-13f;
    p = fmaf(p, x, 0x1.110fep-7f);
    return fmaf(p, x, 0x1.555556p-3f);
}

/* (log(1 + x) - x) / x^2 */
static inline float kiln_log_polyf_(float x)
{
    float p = 0x1.65faf6p-4f;
    p = fmaf(p, x, -0x1.25164ep-3f);
    p = fmaf(p, x, 0x1.3182dap-3f);
    p = fmaf(p, x, -0x1.535a12p-3f);
    p = fmaf(p, x, 0x1.98d2b2p-3f);
    p = fmaf(p, x, -0x1.0004bp-2f);
    p = fmaf(p, x, 0x1.5556f4p-2f);
    return fmaf(p, x, -0x1.fffffap-2f);
}

/* The same, from -1 / 4 to 1 / 2. */
static inline float kiln_log1p_polyf_(float x)
{
    const float xx = x * x;
    float p = 0x1.ad4188p-4f, q = -0x1.721d3ep-5f;
    p = fmaf(p, xx, 0x1.28852ep-3f);
    p = fmaf(p, xx, 0x1.9968fp-3f);
    q = fmaf(q, xx, -0x1.0db586p-3f);
    q = fmaf(q, xx, -0x1.54eb54p-3f);
    p = fmaf(q, x, p);
    p = fmaf(p, x, -0x1.00004ep-2f);
    p = fmaf(p, x, 0x1.5555a6p-2f);
    return fmaf(p, x, -0x1p-1f);
}

/* log2(1 + x) / x - kiln_log2_ef_ */
static inline float kiln_log2_polyf_(float x)
{
    const float xx = x * x;
    float p = -0x1.a8a9e4p-3f, q = 0x1.020af8p-3f;
    p = fmaf(p, xx, -0x1.e953b2p-3f);
    p = fmaf(p, xx, -0x1.715c8ap-2f);
    q = fmaf(q, xx, 0x1.b9bc42p-3f);
    q = fmaf(q, xx, 0x1.26d3cep-2f);
    p = fmaf(q, x, p);
    p = fmaf(p, x, 0x1.ec73d6p-2f);
    p = fmaf(p, x, -0x1.71547p-1f);
    return fmaf(p, x, -0x1.3506f2p-26f);
}

/* log10(1 + x) / x - kiln_log10_ef_ */
static inline float kiln_log10_polyf_(float x)
{
    const float xx = x * x;
    float p = -0x1.ff3c06p-5f, q = 0x1.368aeap-5f;
    p = fmaf(p, xx, -0x1.269d2ap-4f);
    p = fmaf(p, xx, -0x1.bcc148p-4f);
    q = fmaf(q, xx, 0x1.09f5b4p-4f);
    q = fmaf(q, xx, 0x1.6301fp-4f);
    p = fmaf(q, x, p);
    p = fmaf(p, x, 0x1.287c66p-3f);
    p = fmaf(p, x, -0x1.bcb7aap-3f);
    return fmaf(p, x, -0x1.6e331ep-26f);
}

/* (2 atanh(s) / s - 2) / x - 2 / 3 as it is rounded, where x = s^2 */
static inline float kiln_pow_polyf_(float x)
{
    float p = 0x1.e2ee68p-3f;
    p = fmaf(p, x, 0x1.243908p-2f);
    p = fmaf(p, x, 0x1.999a7ap-2f);
    return fmaf(p, x, -0x1.026becp-25f);
}

/* (sin(r) / r - 1) / x, where x = r^2 */
static inline float kiln_sin_polyf_(float x)
{
    float p = -0x1.ad1516p-26f;
    p = fmaf(p, x, 0x1.726a4ap-19f);
    p = fmaf(p, x, -0x1.a02112p-13f);
    p = fmaf(p, x, 0x1.11113p-7f);
    return fmaf(p, x, -0x1.555556p-3f);
}

/* (tan(r) / r * (1 + x * kiln_tan_below_poly) - 1) / x, where x = r^2 */
static inline float kiln_tan_polyf_(float x)
{
    float p = 0x1.156ae2p-10f;
    return fmaf(p, x, -0x1.c71c78p-4f);
}

/* (asin(r) / r - 1) / x, where x = r^2 */
static inline float kiln_asin_polyf_(float x)
{
    float p = 0x1.5959aap-5f;
    p = fmaf(p, x, 0x1.8c415ap-6f);
    p = fmaf(p, x, 0x1.747b72p-5f);
    p = fmaf(p, x, 0x1.330206p-4f);
    return fmaf(p, x, 0x1.5555c8p-3f);
}

/* (atan(r) / r - 1) / x, where x = r^2 */
static inline float kiln_atan_polyf_(float x)
{
    const float xx = x * x;
    float p = 0x1.6527a6p-7f, q = -0x1.d5546ep-10f;
    p = fmaf(p, xx, 0x1.da89d2p-5f);
    p = fmaf(p, xx, 0x1.c092dcp-4f);
    q = fmaf(q, xx, -0x1.fe56eep-6f);
    q = fmaf(q, xx, -0x1.5820e8p-4f);
    p = fmaf(q, x, p);
    p = fmaf(p, x, -0x1.2420fap-3f);
    p = fmaf(p, x, 0x1.9991eap-3f);
    return fmaf(p, x, -0x1.55553ep-2f);
}

/* erf(a) / a - 1, where x = a^2 */
static inline float kiln_erf_polyf_(float x)
{
    float p = 0x1.4c5cb4p-14f;
    p = fmaf(p, x, -0x1.a5197ap-11f);
    p = fmaf(p, x, 0x1.542fecp-8f);
    p = fmaf(p, x, -0x1.b7fec4p-6f);
    p = fmaf(p, x, 0x1.ce2d52p-4f);
    p = fmaf(p, x, -0x1.81274p-2f);
    return fmaf(p, x, 0x1.06eba8p-3f);
}

/* log2(erfc(1 + x)) */
static inline float kiln_erf_far_polyf_(float x)
{
    float p = 0x1.125d6ap-12f;
    p = fmaf(p, x, -0x1.55fb1ap-9f);
    p = fmaf(p, x, 0x1.d24f98p-7f);
    p = fmaf(p, x, -0x1.ea4278p-5f);
    p = fmaf(p, x, -0x1.376416p0f);
    p = fmaf(p, x, -0x1.e75318p1f);
    return fmaf(p, x, -0x1.558eaep1f);
}

/* erfc(a) exp(a^2) (1.625 a + 0.9375) - 1, where x = (a - 2) / (a + 2) */
static inline float kiln_erfc_polyf_(float x)
{
    const float xx = x * x;
    float p = -0x1.22f27cp-12f, q = 0x1.c34606p-16f;
    p = fmaf(p, xx, 0x1.de3c64p-11f);
    p = fmaf(p, xx, -0x1.7302ccp-8f);
    p = fmaf(p, xx, 0x1.f9880ep-4f);
    q = fmaf(q, xx, -0x1.0ad72ap-10f);
    q = fmaf(q, xx, 0x1.c54114p-8f);
    q = fmaf(q, xx, -0x1.64f97ap-5f);
    p = fmaf(q, x, p);
    p = fmaf(p, x, -0x1.acd2acp-4f);
    p = fmaf(p, x, -0x1.07b7fcp-3f);
    return fmaf(p, x, 0x1.1c8bf2p-4f);
}

/* (The denominator of a convergent of tan(r), less 1) / x, where x = r^2 */
static inline float kiln_tan_below_polyf_(float x)
{
    float p = 0x1.041042p-6f;
    return fmaf(p, x, -0x1.c71c72p-2f);
}

/* A constant with a `low` is the sum of its parts. */
static const double kiln_ln2_ = 0x1.62e42fefa39efp-1;
static const double kiln_ln2_low_ = 0x1.abc9e3b39803fp-56;
static const double kiln_log2_e_ = 0x1.71547652b82fep0;
static const double kiln_log2_e_low_ = 0x1.777d0ffda0d24p-56;
static const double kiln_log10_e_ = 0x1.bcb7b1526e50ep-2;
static const double kiln_log10_e_low_ = 0x1.95355baaafad3p-57;
static const double kiln_pi_ = 0x1.921fb54442d18p1;
static const double kiln_pi_low_ = 0x1.1a62633145c07p-53;
static const double kiln_pi_lowest_ = -0x1.f1976b7ed8fbcp-109;
static const double kiln_inverse_pi_ = 0x1.45f306dc9c883p-2;

/* A first part times any exponent is exact, and a second part is positive. */
static const double kiln_short_ln2_ = 0x1.62e42fefa38p-1;
static const double kiln_short_ln2_low_ = 0x1.ef35793c7673p-45;
static const double kiln_short_log10_2_ = 0x1.34413509f7p-2;
static const double kiln_short_log10_2_low_ = 0x1.3fde623e2566bp-43;

/* Their product is much nearer to pi / 2 than any one number is. */
static const double kiln_right_angle_a_ = 0x1.4db00000004dbp0;
static const double kiln_right_angle_b_ = 0x1.3480dada2cf0ap0;

/* (exp(x) - 1 - x) / x^2 */
static inline double kiln_exp_poly_(double x)
{
    const double xx = x * x;
    double p = 0x1.ad99312c8562p-26, q = 0x1.28ae41821800ep-22;
    p = fma(p, xx, 0x1.71df1555a4799p-19);
    p = fma(p, xx, 0x1.a01a01316853fp-13);
    p = fma(p, xx, 0x1.1111111126721p-7);
    q = fma(q, xx, 0x1.a019991df5a3p-16);
    q = fma(q, xx, 0x1.6c16c1848a645p-10);
    p = fma(q, x, p);
    p = fma(p, x, 0x1.5555555550683p-5);
    p = fma(p, x, 0x1.55555555554ffp-3);
    return fma(p, x, 0x1.000000000000ap-1);
}

/* The same, for an error that is small beside exp(x) - 1. */
static inline double kiln_expm1_poly_(double x)
{
    const double xx = x * x;
    double p = 0x1.af5f61b2eb192p-26, q = 0x1.1f1a5bccb12bep-29;
    p = fma(p, xx, 0x1.71ddf7f645926p-19);
    p = fma(p, xx, 0x1.a01a01b00aeebp-13);
    p = fma(p, xx, 0x1.111111110f64ap-7);
    q = fma(q, xx, 0x1.27e51330fd8f5p-22);
    q = fma(q, xx, 0x1.a01a018e0e0fp-16);
    q = fma(q, xx, 0x1.6c16c16c1ab07p-10);
    p = fma(q, x, p);
    p = fma(p, x, 0x1.555555555554dp-5);
    p = fma(p, x, 0x1.5555555555559p-3);
    return fma(p, x, 0x1p-1);
}

/* (2^x - 1) / x */
static inline double kiln_exp2_poly_(double x)
{
    const double xx = x * x;
    double p = 0x1.e61af3c2bd066p-28, q = 0x1.e9558a59b81dp-32;
    p = fma(p, xx, 0x1.62bfc7d7dee5p-20);
    p = fma(p, xx, 0x1.4309130ebe981p-13);
    p = fma(p, xx, 0x1.3b2ab6fba01b2p-7);
    q = fma(q, xx, 0x1.b525354db8455p-24);
    q = fma(q, xx, 0x1.ffcbfc5e68ba8p-17);
    q = fma(q, xx, 0x1.5d87fe78a0013p-10);
    p = fma(q, x, p);
    p = fma(p, x, 0x1.c6b08d704a127p-5);
    p = fma(p, x, 0x1.ebfbdff82c5a4p-3);
    return fma(p, x, 0x1.62e42fefa39efp-1);
}

/* (cosh(r) - 1) / x, where x = r^2 */
static inline double kiln_cosh_poly_(double x)
{
    double p = 0x1.28b12f2d42b6ep-22;
    p = fma(p, x, 0x1.a0199585be726p-16);
    p = fma(p, x, 0x1.6c16c18616a64p-10);
    p = fma(p, x, 0x1.555555554fdd9p-5);
    return fma(p, x, 0x1.000000000000cp-1);
}

/* (sinh(r) / r - 1) / x, where x = r^2 */
static inline double kiln_sinh_poly_(double x)
{
    double p = 0x1.af5f7e0e3d1dap-26;
    p = fma(p, x, 0x1.71ddf7e78443ap-19);
    p = fma(p, x, 0x1.a01a01b00fcdp-13);
    p = fma(p, x, 0x1.111111110f642p-7);
    return fma(p, x, 0x1.5555555555559p-3);
}

/* (2 atanh(s) / s - 2) / x, where x = s^2 */
static inline double kiln_log_poly_(double x)
{
    double p = 0x1.2f037296f3928p-3;
    p = fma(p, x, 0x1.39a1efec0aa4fp-3);
    p = fma(p, x, 0x1.74663ca73bdd7p-3);
    p = fma(p, x, 0x1.c71c52159af0fp-3);
    p = fma(p, x, 0x1.24924941dfe6fp-2);
    p = fma(p, x, 0x1.999999997ff2cp-2);
    return fma(p, x, 0x1.5555555555592p-1);
}

/* The same, up to s = 1 / 5. */
static inline double kiln_log1p_poly_(double x)
{
    double p = 0x1.1b6f4460bf16p-3;
    p = fma(p, x, 0x1.0dce30486288bp-3);
    p = fma(p, x, 0x1.3b359b26bce16p-3);
    p = fma(p, x, 0x1.745c4bed75571p-3);
    p = fma(p, x, 0x1.c71c748bad286p-3);
    p = fma(p, x, 0x1.24924921e812p-2);
    p = fma(p, x, 0x1.999999999c15p-2);
    return fma(p, x, 0x1.555555555554fp-1);
}

/* (2 atanh(s) / s - 2) / x - 2 / 3 as it is rounded, where x = s^2 */
static inline double kiln_pow_poly_(double x)
{
    const double xx = x * x;
    double p = 0x1.ddf11fd37990ep-4, q = 0x1.ecf5ebaadd6e4p-4;
    p = fma(p, xx, 0x1.3b13539ae3c77p-3);
    p = fma(p, xx, 0x1.c71c71c4bd31bp-3);
    q = fma(q, xx, 0x1.11229bce6a41cp-3);
    q = fma(q, xx, 0x1.745d1878ddf0ep-3);
    p = fma(q, x, p);
    p = fma(p, x, 0x1.24924924939c7p-2);
    p = fma(p, x, 0x1.999999999998ep-2);
    return fma(p, x, 0x1.59af7a474189bp-55);
}

/* (sin(r) / r - 1) / x, where x = r^2 */
static inline double kiln_sin_poly_(double x)
{
    double p = 0x1.883c44a2563dbp-49;
    p = fma(p, x, -0x1.ae43de01e17ddp-41);
    p = fma(p, x, 0x1.6123ce5610f0dp-33);
    p = fma(p, x, -0x1.ae6454d970dcbp-26);
    p = fma(p, x, 0x1.71de3a52aad37p-19);
    p = fma(p, x, -0x1.a01a01a014eb8p-13);
    p = fma(p, x, 0x1.11111111110c9p-7);
    return fma(p, x, -0x1.5555555555555p-3);
}

/* (tan(r) / r * (1 + x * kiln_tan_below_poly) - 1) / x, where x = r^2 */
static inline double kiln_tan_poly_(double x)
{
    double p = 0x1.f28db652d63f9p-26;
    p = fma(p, x, -0x1.e20001e1f4bf4p-16);
    p = fma(p, x, 0x1.0101010100fc2p-8);
    return fma(p, x, -0x1.1919191919191p-3);
}

/* (asin(r) / r - 1) / x, where x = r^2 */
static inline double kiln_asin_poly_(double x)
{
    const double xx = x * x;
    double p = -0x1.09cd49b8fb4e9p-6, q = 0x1.056b6cb8e8359p-5;
    p = fma(p, xx, 0x1.abd4d8040350cp-8);
    p = fma(p, xx, 0x1.c6fdd9d67d149p-7);
    p = fma(p, xx, 0x1.6e89f45342238p-6);
    q = fma(q, xx, 0x1.3ff0e8e59ec4fp-6);
    q = fma(q, xx, 0x1.8ec25b7d44965p-7);
    q = fma(q, xx, 0x1.1c6be07646337p-6);
    p = fma(q, x, p);
    p = fma(p, x, 0x1.f1c72c3840b6cp-6);
    p = fma(p, x, 0x1.6db6db427c345p-5);
    p = fma(p, x, 0x1.333333336e7fp-4);
    return fma(p, x, 0x1.555555555539p-3);
}

/* (atan(r) / r - 1) / x, where x = r^2 */
static inline double kiln_atan_poly_(double x)
{
    const double xx = x * x;
    double p = -0x1.3ee2e977a320fp-13, q = 0x1.bb6a3add2ce9cp-17;
    p = fma(p, xx, -0x1.79f2c9effb412p-9);
    p = fma(p, xx, -0x1.c75ce0d10cc95p-7);
    p = fma(p, xx, -0x1.e9e2b5e91ba59p-6);
    p = fma(p, xx, -0x1.59a019cf9626fp-5);
    p = fma(p, xx, -0x1.ae5df732ebe06p-5);
    p = fma(p, xx, -0x1.110e4e7e1e487p-4);
    q = fma(q, xx, 0x1.b398c332881cdp-11);
    q = fma(q, xx, 0x1.d772d0a7350c2p-8);
    q = fma(q, xx, 0x1.6820fdd1e04b9p-6);
    q = fma(q, xx, 0x1.2c26bc8638c2dp-5);
    q = fma(q, xx, 0x1.82d9496f446dap-5);
    q = fma(q, xx, 0x1.e1bb88f0d5359p-5);
    p = fma(q, x, p);
    p = fma(p, x, 0x1.3b13663f88e2ap-4);
    p = fma(p, x, -0x1.745d11a5de7bfp-4);
    p = fma(p, x, 0x1.c71c717f42d9fp-4);
    p = fma(p, x, -0x1.249249237c8cap-3);
    p = fma(p, x, 0x1.99999999954cp-3);
    return fma(p, x, -0x1.5555555555525p-2);
}

/* erf(a) / a - 1, where x = a^2 */
static inline double kiln_erf_poly_(double x)
{
    const double xx = x * x;
    double p = 0x1.d73ca284e1c3fp-27, q = -0x1.ac17d32e59869p-31;
    p = fma(p, xx, 0x1.b9807a31bac6p-20);
    p = fma(p, xx, 0x1.f9a2bb43b533p-14);
    p = fma(p, xx, 0x1.565bccf9069a5p-8);
    q = fma(q, xx, -0x1.5c0ba4af20dd5p-23);
    q = fma(q, xx, -0x1.f4ca5b33ea38ep-17);
    q = fma(q, xx, -0x1.c02db03fa4fd8p-11);
    p = fma(q, x, p);
    p = fma(p, x, -0x1.b82ce311f6fa1p-6);
    p = fma(p, x, 0x1.ce2f21a040bp-4);
    p = fma(p, x, -0x1.812746b0379b5p-2);
    return fma(p, x, 0x1.06eba8214db68p-3);
}

/* log2(erfc(1 + x)) */
static inline double kiln_erf_far_poly_(double x)
{
    const double xx = x * x;
    double p = 0x1.7ad3ee7eea2eep-33, q = -0x1.ee492a180b741p-38;
    p = fma(p, xx, 0x1.a68501603d96ep-27);
    p = fma(p, xx, 0x1.67c6f63c837e9p-24);
    p = fma(p, xx, -0x1.9cca45d48268ep-19);
    p = fma(p, xx, -0x1.492a7e0fa8504p-15);
    p = fma(p, xx, 0x1.6701aa7deb8d5p-12);
    q = fma(q, xx, -0x1.05b7bbf67f6fdp-29);
    q = fma(q, xx, -0x1.9e09fee9902d8p-25);
    q = fma(q, xx, 0x1.3d1cf03243042p-22);
    q = fma(q, xx, 0x1.d42c16e19b17p-17);
    q = fma(q, xx, 0x1.3e3e1cc262b14p-15);
    p = fma(q, x, p);
    p = fma(p, x, -0x1.7603d98c1cd1dp-9);
    p = fma(p, x, 0x1.da57640d15d2ep-7);
    p = fma(p, x, -0x1.eb313685d8e95p-5);
    p = fma(p, x, -0x1.37627e9b5d8ebp0);
    p = fma(p, x, -0x1.e75328fe78c2cp1);
    return fma(p, x, -0x1.558eada6637f3p1);
}

/* erfc(a) exp(a^2) (1.625 a + 0.9375) - 1, where x = (a - 3) / (a + 3) */
static inline double kiln_erfc_poly_(double x)
{
    const double xx = x * x;
    double p = -0x1.57491560b0579p-28, q = -0x1.9dae95e365761p-31;
    p = fma(p, xx, 0x1.118601c0402cfp-25);
    p = fma(p, xx, -0x1.da0bca04b365dp-24);
    p = fma(p, xx, 0x1.1a43ad311f59dp-22);
    p = fma(p, xx, -0x1.d7d9cd1a41c09p-22);
    p = fma(p, xx, 0x1.95fd8c52360ebp-19);
    q = fma(q, xx, -0x1.5e81f13194dc4p-28);
    q = fma(q, xx, 0x1.3b206ad347418p-24);
    q = fma(q, xx, -0x1.0654c2255b404p-21);
    q = fma(q, xx, 0x1.750cb27cd2291p-19);
    q = fma(q, xx, -0x1.0d85894ebc444p-16);
    p = fma(q, x, p);
    p = fma(p, x, 0x1.a393f135cae3ep-14);
    p = fma(p, x, -0x1.44c9a9cfeff3p-14);
    p = fma(p, x, -0x1.493aece46cab4p-11);
    p = fma(p, x, 0x1.7eb61f73286aep-10);
    p = fma(p, x, 0x1.18f74077a1d59p-9);
    p = fma(p, x, -0x1.33b09d82b17a1p-6);
    p = fma(p, x, 0x1.adae28d79c28ep-5);
    p = fma(p, x, -0x1.683ff5b95712bp-4);
    p = fma(p, x, 0x1.629987d182c3bp-4);
    p = fma(p, x, -0x1.044e2b9e1ead1p-7);
    p = fma(p, x, -0x1.353076bfaee86p-3);
    return fma(p, x, 0x1.4b519dd64c652p-5);
}

/* (The denominator of a convergent of tan(r), less 1) / x, where x = r^2 */
static inline double kiln_tan_below_poly_(double x)
{
    double p = 0x1.5e8ba44745d2dp-20;
    p = fma(p, x, -0x1.a5c001a5c001ap-12);
    p = fma(p, x, 0x1.c1c1c1c1c1c1cp-6);
    return fma(p, x, -0x1.e1e1e1e1e1e1ep-2);
}

/* 1 / pi, with the point after the first word. */
static const uint64_t kiln_inverse_pi_bits_[] = {
    0x0000000000000000, 0x517cc1b727220a94, 0xfe13abe8fa9a6ee0, 0x6db14acc9e21c820,
    0xff28b1d5ef5de2b0, 0xdb92371d2126e970, 0x0324977504e8c90e, 0x7f0ef58e5894d39f,
    0x74411afa975da242, 0x74ce38135a2fbf20, 0x9cc8eb1cc1a99cfa, 0x4e422fc5defc941d,
    0x8ffc4bffef02cc07, 0xf79788c5ad05368f, 0xb69b3f6793e584db, 0xa7a31fb34f2ff516,
    0xba93dd63f5f2f8bd, 0x9e839cfbc5294975, 0x35fdafd88fc6ae84, 0x2b0198237e3db5d5,
};

#endif
