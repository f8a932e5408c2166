/* The cases of maths.c, as lists that the host expands too. These are the platform's functions;
 * Kiln's own are in functions.c. */
#ifndef KILN_TESTS_MATHS_H
#define KILN_TESTS_MATHS_H

/* clang-format off */
#define MATHS_UNARY(X) \
    X(acosh) X(asinh) X(atanh) X(logb) X(fabs) X(sqrt) X(lgamma) X(tgamma) X(ceil) X(floor) \
    X(nearbyint) X(rint) X(round) X(trunc) X(ilogb) X(lrint) X(llrint) X(lround) X(llround)
#define MATHS_BINARY(X) X(fmod) X(remainder) X(copysign) X(nextafter) X(fdim)

/* X(x, y). A compiler that folds a call rounds correctly, which libm often does not. */
#define MATHS_CONSTANTS(X) \
    X(0.7, 2.0) X(2.5, 0.5) X(-0.3, -1.0) X(7.77, 1.3) X(1.0009765625, 3.0) X(0.11, 9.9)
/* clang-format on */

#define MATHS_STRIDE 128 /* the most results for one pair of arguments */

/* Stores every function of `x` and `y`, in both precisions, through `out`. */
#define MATHS_CALL_1(name)                                                                         \
    *out++ = (double)name(x);                                                                      \
    *out++ = (double)name##f((float)x);
#define MATHS_CALL_2(name)                                                                         \
    *out++ = name(x, y);                                                                           \
    *out++ = name##f((float)x, (float)y);
#define MATHS_CALL_ALL                                                                             \
    MATHS_UNARY(MATHS_CALL_1)                                                                      \
    MATHS_BINARY(MATHS_CALL_2)                                                                     \
    int whole = 0;                                                                                 \
    double wide = 0;                                                                               \
    float narrow = 0;                                                                              \
    *out++ = fma(x, y, -x);                                                                        \
    *out++ = fmaf((float)x, (float)y, (float)-x);                                                  \
    *out++ = ldexp(x, -1030) + scalbn(y, -1040) + scalbln(x, -1050);                               \
    *out++ = ldexpf((float)x, -130) + scalbnf((float)y, -135) + scalblnf((float)x, -140);          \
    *out++ = frexp(x, &whole);                                                                     \
    *out++ = whole;                                                                                \
    *out++ = frexpf((float)x, &whole);                                                             \
    *out++ = modf(x, &wide);                                                                       \
    *out++ = wide;                                                                                 \
    *out++ = modff((float)x, &narrow);                                                             \
    *out++ = narrow;                                                                               \
    *out++ = remquo(x, y, &whole);                                                                 \
    *out++ = remquof((float)x, (float)y, &whole);

#endif
