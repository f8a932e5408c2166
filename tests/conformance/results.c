/* With math=strict, every CPU tier gives the same bits: those of libm and of IEEE arithmetic. */
#include "tests/conformance/harness.h"
#include "tests/conformance/kernels/maths.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

KERNEL_FILE(maths);

/* Volatile, so that this compiler folds nothing and calls libm. */
static void call_libm(double *out, volatile double x, volatile double y)
{
    MATHS_CALL_ALL
}

static void assert_like_libm(const double *results, const double *pairs, size_t count)
{
    const double *got = download(results, count * MATHS_STRIDE * sizeof *got);
    for (size_t i = 0; i < count; i++, got += MATHS_STRIDE, pairs += 2) {
        double expected[MATHS_STRIDE] = {0};
        call_libm(expected, pairs[0], pairs[1]);
        for (int j = 0; j < MATHS_STRIDE; j++)
            if (!same_bits(got[j], expected[j]))
                ck_abort_msg("result %d for %a, %a is %a, not %a", j, pairs[0], pairs[1], got[j],
                             expected[j]);
    }
}

static double random_real(uint64_t *seed)
{
    return (double)(int64_t)test_random(seed) * 0x1p-63;
}

#define AS_PAIR(x, y) x, y,

static void check_functions(void)
{
    static const double constants[] = {MATHS_CONSTANTS(AS_PAIR)};
    enum { PAIRS = 300 };
    double *results = device_zeros(sizeof(double[PAIRS][MATHS_STRIDE]));
    OK(KILN_LAUNCH(stream, kernel_of(maths_file, "folded"), ONE_BLOCK, results));
    assert_like_libm(results, constants, COUNT(constants) / 2);

    double pairs[2 * PAIRS] = {0,    0,        -0.0,      0,   0.5,  -0.0,
                               -1.5, INFINITY, 0x1p-1070, NAN, -0.4, 1e300};
    uint64_t seed = 1;
    for (size_t i = 12; i < COUNT(pairs); i++)
        pairs[i] = ldexp(random_real(&seed), (int)(i % 7));
    /* One block, since lgamma writes libm's global signgam. */
    OK(KILN_LAUNCH(stream, kernel_of(maths_file, "computed"), ONE_BLOCK, results,
                   upload(pairs, sizeof pairs), PAIRS));
    assert_like_libm(results, pairs, PAIRS);
}

TEST(maths_functions_give_libms_bits_for_constants_and_variables, ON_CPU)
{
    check_functions();
}

static float rounded(volatile float value)
{
    return value;
}

/* `disturb` changes the floating-point mode of this thread, before the device is opened. */
static void check_products(void (*disturb)(void), const char *option)
{
    enum { N = 1000 };
    static float in[4 * N];
    static float expected[4 * N];
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT(in); i++)
        in[i] = (float)ldexp(random_real(&seed), i % 16 < 4 ? -65 : 0); /* subnormal products */
    const float *a = in;
    const float *b = in + 2 * N;
    for (size_t i = 0; i < N; i++) {
        expected[2 * i] = rounded(a[2 * i] * b[2 * i]) - rounded(a[2 * i + 1] * b[2 * i + 1]);
        expected[2 * i + 1] = rounded(a[2 * i] * b[2 * i + 1]) + rounded(a[2 * i + 1] * b[2 * i]);
        expected[2 * N + i] = rounded(a[i] * b[i]) + a[N + i];
        expected[3 * N + i] = rounded(rounded(a[i] / 3) + b[i]) - b[i];
    }
    if (disturb)
        disturb();
    reopen(OPTIONS(option));
    float *out = device_zeros(sizeof expected);
    kiln_kernel *kernel = kernel_of(maths_file, "products");
    for (int blocks = 1; blocks < 300; blocks *= 4) {
        OK(KILN_LAUNCH(stream, kernel, kiln_grid_blocks(blocks), out, upload(in, sizeof in), N));
        const uint32_t *got = download(out, sizeof expected);
        ck_assert(!memcmp(got, (const void *)expected, sizeof expected));
    }
}

TEST(products_and_sums_are_neither_fused_nor_reordered, EVERYWHERE)
{
    check_products(NULL, NULL);
}

static int traps; /* most Arm CPUs have none */

static void disturb_everything(void)
{
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    if (feenableexcept(traps) < 0)
        traps = 0;
#ifdef __SSE__
    _mm_setcsr(_mm_getcsr() | 0x8040); /* flush to zero, and denormals are zero */
#endif
}

enum { OPEN_RESULTS = 20 };

static const double *open_results(void)
{
    void *verdict = new_verdict();
    double *out = device_zeros(OPEN_RESULTS * sizeof *out);
    OK(KILN_LAUNCH(stream, kernel_of(maths_file, "classes"), ONE_BLOCK, verdict, out, 1));
    assert_verdict(verdict);
    return download(out, OPEN_RESULTS * sizeof *out);
}

TEST(the_applications_floating_point_mode_is_neither_used_nor_changed, EVERYWHERE)
{
    check_products(disturb_everything, NULL);
    open_results();
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    ck_assert_int_eq(fegetexcept(), traps);
#ifdef __SSE__
    ck_assert_uint_eq(_mm_getcsr() & 0x8040, 0x8040);
#endif
}

static void check_classes(void)
{
    const double *first = open_results();
    OK(kiln_device_set(device, "rtc=tcc"));
    const double *on_tcc = open_results();
    for (int i = 0; i < OPEN_RESULTS; i++)
        ck_assert_msg(same_bits(first[i], on_tcc[i % (OPEN_RESULTS / 2)]),
                      "result %d is %g, and %g on tcc", i, first[i],
                      on_tcc[i % (OPEN_RESULTS / 2)]);
}

TEST(classification_and_the_zeros_of_fmin_are_the_same_on_every_tier, ON_CPU)
{
    check_classes();
}

TEST(an_argument_may_be_named_fmin, EVERYWHERE)
{
    double *out = device_zeros(2 * sizeof *out);
    OK(KILN_LAUNCH(stream, kernel_of(maths_file, "band"), ONE_BLOCK, out, 20, 50));
    const double *got = download(out, 2 * sizeof *out);
    ck_assert(got[0] == 50 && got[1] == 20);
}

TEST(every_tier_takes_the_same_stand_ins_for_maths_functions, ON_CPU)
{
    void *verdict = new_verdict();
    OK(KILN_LAUNCH(stream, kernel_of(maths_file, "stand_ins"), ONE_BLOCK, verdict, 1));
    assert_verdict(verdict);
}

TEST(clang_gives_the_same_bits, ONE_MODE | ON_CPU | WITH_CLANG)
{
    setenv("KILN_CC", "clang", 1);
    check_products(NULL, "rtc=native");
    check_functions();
    check_classes();
}
