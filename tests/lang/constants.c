/* Constants have the bits that C gives them, whatever the state of the caller. */
#include "tests/lang/snippet.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#define ASSERT_AS_HERE(expression)                                                                 \
    ck_assert_int_eq(snippet_bits(#expression), bits_of((double)(expression)))

START_TEST(literals_ignore_a_decimal_comma)
{
    test_use_decimal_comma();
    ASSERT_AS_HERE(1.5f);
    ASSERT_AS_HERE(1.40023693379791);
    ASSERT_AS_HERE(0x1.8p1);
    ck_assert_str_eq(test_format("%.1f", 1.5), "1,5");
}
END_TEST

START_TEST(literals_ignore_the_callers_rounding_mode_and_leave_it_alone)
{
    const char *unit = snippet_kernel("static const double values[] = {0.3, 1.0 / 3, 0.7f};",
                                      "memcpy(out, values, 24);");
    struct image *image;
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INEXACT);
    const kiln_status status = snippet_compile(unit, &image);
    const int traps = fedisableexcept(FE_ALL_EXCEPT);
    OK(status);
    ck_assert_int_eq(traps, FE_INEXACT);
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), 0);

    int64_t bits[3];
    snippet_launch(image, bits);
    ck_assert_int_eq(bits[0], 0x3fd3333333333333);
    ck_assert_int_eq(bits[1], 0x3fd5555555555555);
    ck_assert_int_eq(bits[2], 0x3fe6666660000000);
    image_destroy(image);
}
END_TEST

START_TEST(literals_are_rounded_once)
{
    ASSERT_AS_HERE(1.00000005960464477539062500001f);
    ASSERT_AS_HERE(2.2250738585072011e-308);
    ASSERT_AS_HERE(4.9e-324);
    ASSERT_AS_HERE(1e-45f);
    ASSERT_AS_HERE(-1e-45f);
    ASSERT_AS_HERE(-0.0);
    ASSERT_AS_HERE(0x1.0000010000000001p0f);
    ASSERT_AS_HERE(0x1.00000000000008000001p0);
    ASSERT_AS_HERE(0x1.921fb54442d18469898cc51701b8p1);
    ASSERT_AS_HERE(-0X.8P-1073);
    ck_assert_int_eq(snippet_bits("0x1p5000"), bits_of(INFINITY));
}
END_TEST

START_TEST(integer_constants_convert_exactly)
{
    ASSERT_AS_HERE((float)0x4000004000000001);
    ASSERT_AS_HERE((float)-0x4000004000000001);
    ASSERT_AS_HERE((float)0xffffffffffffffff);
    ASSERT_AS_HERE((double)0x8000000000000401);
    ASSERT_AS_HERE((double)0x20000000000001);
    ASSERT_AS_HERE((uint64_t)1.8e19 % 1000003);
}
END_TEST

/* About one in 2,000 of these differs if it is rounded to long double first. */
START_TEST(folded_doubles_equal_computed_ones)
{
    enum { COUNT = 40000 };
    static double expected[COUNT];
    static double actual[COUNT];
    struct text table = {0};
    uint64_t seed = 1;
    for (int i = 0; i < COUNT; i++) {
        const double a = (double)test_random(&seed) * 0x1p-64;
        const double b = (double)test_random(&seed) * (i & 4 ? 0x1p-64 : 0x1p-84);
        const double results[] = {a + b, a - b, a * b, a / b};
        expected[i] = results[i % 4];
        text_format(&table, "%.17e %c %a,\n", a, "+-*/"[i % 4], b);
    }
    const char *top = test_format("static const double folded[] = {%s};", table.data);
    text_free(&table);
    struct image *image;
    OK(snippet_compile(snippet_kernel(top, "memcpy(out, folded, sizeof folded);"), &image));
    snippet_launch(image, actual);
    image_destroy(image);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += actual[i] != expected[i];
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(a_fold_that_underflows_is_rounded_once)
{
    ASSERT_AS_HERE(DBL_MIN * 0.3);
    ASSERT_AS_HERE(DBL_MIN / 4);
}
END_TEST

START_TEST(infinities_and_nan_can_initialise_statics)
{
    const char *top = "static const double values[] = {NAN, -INFINITY, HUGE_VAL, -HUGE_VAL};";
    const uint64_t expected[] = {0x7ff8ULL << 48, 0xfff0ULL << 48, 0x7ffULL << 52, 0xfffULL << 52};
    for (int i = 0; i < 4; i++)
        ck_assert_uint_eq(
            (uint64_t)snippet_run(top, test_format("*(double *)out = values[%d];", i)),
            expected[i]);
    ASSERT_AS_HERE(1 - INFINITY);
    ASSERT_AS_HERE(- -INFINITY);
    ck_assert_int_eq(snippet_run("", "*out = sizeof(-INFINITY) * 10 + sizeof(-HUGE_VAL);"), 48);
    OK(snippet_build("KILN_PARAMS(KILN_SCALAR(float, low, -INFINITY))"));
}
END_TEST

START_TEST(conditions_of_the_preprocessor_have_64_bits)
{
    const char *top = "#define SIDE 65536\n"
                      "#if SIDE * SIDE > 0 && 1 << 31 > 0 && ~0u > 4294967295 && -1 < 0\n"
                      "#define WIDE 1\n"
                      "#else\n"
                      "#define WIDE 0\n"
                      "#endif";
    ck_assert_int_eq(snippet_run(top, "*out = WIDE * sizeof 1;"), 4);
}
END_TEST

TEST_GROUP(constants)
{
    tcase_add_test(group, literals_ignore_a_decimal_comma);
    tcase_add_test(group, literals_ignore_the_callers_rounding_mode_and_leave_it_alone);
    tcase_add_test(group, literals_are_rounded_once);
    tcase_add_test(group, integer_constants_convert_exactly);
    tcase_add_test(group, folded_doubles_equal_computed_ones);
    tcase_add_test(group, a_fold_that_underflows_is_rounded_once);
    tcase_add_test(group, infinities_and_nan_can_initialise_statics);
    tcase_add_test(group, conditions_of_the_preprocessor_have_64_bits);
}
