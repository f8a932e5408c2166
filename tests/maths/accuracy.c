/* How near the maths functions are to the truth. KILN_TEST_SAMPLES sets how many arguments each
 * gets, and the log has the worst errors. */
#include "base/common.h"
#include "tests/maths/copies.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 20000 };

static const struct function *function_named(const char *name)
{
    const struct function *function = functions;
    while (strcmp(function->name, name) != 0)
        function++;
    return function;
}

START_TEST(errors_are_within_2_ulp_and_special_cases_are_cs)
{
    static struct arguments at[BATCH];
    const struct function *function = &functions[_i / 2];
    const bool is_float = _i % 2 == 0;
    const char *asked = getenv("KILN_TEST_SAMPLES");
    const uint64_t samples = asked ? strtoull(asked, NULL, 10) : BATCH;
    struct arguments where = {0};
    double worst = 0;
    for (uint64_t done = 0; done < samples; done += BATCH) {
        oracle_draw(function, is_float, done, at, BATCH);
        for (size_t i = 0; i < BATCH; i++) {
            const double result = copies_call(function, is_float, at[i]);
            const double error = oracle_error(function, is_float, at[i], result);
            where = error > worst ? at[i] : where;
            worst = fmax(error, worst);
        }
    }
    const char *finding = test_format("%s%s: %.3f ulp at %a, %a", function->name,
                                      is_float ? "f" : "", worst, where.x, where.y);
    ck_assert_msg(worst > 0.4 && worst <= 2, "%s", finding);
    puts(finding);
    fflush(stdout);
}
END_TEST

static void assert_exact(const char *name, bool is_float, double x, double y, double wanted)
{
    const double got = copies_call(function_named(name), is_float, (struct arguments){x, y});
    if (got != wanted)
        ck_abort_msg("%s%s of %g, %g is %a, not %a", name, is_float ? "f" : "", x, y, got, wanted);
}

/* Programs truncate such results, or compare them. */
START_TEST(whole_powers_roots_and_logarithms_are_exact)
{
    const bool is_float = _i;
    const int64_t end = INT64_C(1) << (is_float ? 24 : 53);
    for (int64_t base = 2; base <= 1000; base++) {
        for (int64_t n = 1, power = base; power <= end; n++, power *= base) {
            const double x = (double)base, y = (double)n, whole = (double)power;
            assert_exact("pow", is_float, -x, y, n % 2 ? -whole : whole);
            if (n == 2)
                assert_exact("pow", is_float, whole, 0.5, x);
            if (n == 3)
                assert_exact("cbrt", is_float, -whole, 0, -x);
            if (base == 10)
                assert_exact("log10", is_float, whole, 0, y);
        }
        assert_exact("hypot", is_float, 3 * (double)base, 4 * (double)base, 5 * (double)base);
    }
    for (int n = is_float ? -149 : -1074; n < (is_float ? 128 : 1024); n++) {
        assert_exact("exp2", is_float, n, 0, ldexp(1, n));
        assert_exact("pow", is_float, 2, n, ldexp(1, n));
        assert_exact("log2", is_float, ldexp(1, n), 0, n);
    }
}
END_TEST

START_TEST(well_known_values_are_correctly_rounded)
{
    const bool is_float = _i;
    const double pi = M_PI;
    const struct {
        const char *name;
        double x, y, result;
    } cases[] = {
        {"exp", 0, 0, 1},
        {"cos", 0, 0, 1},
        {"cosh", 0, 0, 1},
        {"erfc", 0, 0, 1},
        {"erfc", -INFINITY, 0, 2},
        {"erf", INFINITY, 0, 1},
        {"tanh", INFINITY, 0, 1},
        {"expm1", -INFINITY, 0, -1},
        {"atan", INFINITY, 0, pi / 2},
        {"asin", 1, 0, pi / 2},
        {"acos", -1, 0, pi},
        {"acos", 0, 0, pi / 2},
        {"atan2", 0, -0.0, pi},
        {"atan2", -1, 0, -pi / 2},
        {"atan2", INFINITY, INFINITY, pi / 4},
        {"pow", NAN, 0, 1},
        {"pow", 1, NAN, 1},
        {"pow", -1, INFINITY, 1},
        {"hypot", -0.75, 0, 0.75},
        {"sin", pi / 2, 0, 1},
        {"cos", pi, 0, -1},
        {"exp", -INFINITY, 0, 0},
        {"erfc", INFINITY, 0, 0},
        {"rsqrt", 4, 0, 0.5},
        {"atan", 1, 0, M_PI_4},
        {"atan2", 1, -1, 0x1.2d97c7f3321d2p1},
        {"exp", 1, 0, M_E},
        {"log", 2, 0, M_LN2},
        {"log", 10, 0, M_LN10},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_exact(cases[i].name, is_float, cases[i].x, cases[i].y,
                     is_float ? (float)cases[i].result : cases[i].result);
}
END_TEST

/* Or acos(cos(x)) and sqrt(1 - y * y) would be NaNs. */
START_TEST(bounded_functions_never_pass_1)
{
    const bool is_float = _i;
    static const struct {
        const char *name;
        double low, high, lowf, highf;
    } peaks[] = {{"sin", M_PI_2 - 1e-7, M_PI_2 + 1e-7, M_PI_2 - 1e-3, M_PI_2 + 1e-3},
                 {"cos", 0, 1e-7, 0, 1e-3},
                 {"tanh", 15, 25, 6, 12},
                 {"erf", 5, 7, 3, 5}};
    for (size_t k = 0; k < COUNT_OF(peaks); k++) {
        const double low = is_float ? peaks[k].lowf : peaks[k].low;
        const double high = is_float ? peaks[k].highf : peaks[k].high;
        double most = 0;
        for (int i = 0; i < BATCH; i++) {
            const struct arguments at = {low + (high - low) * i / BATCH, 0};
            most = fmax(most, copies_call(function_named(peaks[k].name), is_float, at));
        }
        ck_assert_msg(most == 1, "%s reaches %a", peaks[k].name, most);
    }
}
END_TEST

TEST_GROUP(accuracy)
{
    if (getenv("KILN_TEST_SAMPLES"))
        tcase_set_timeout(group, 0);
    tcase_add_loop_test(group, errors_are_within_2_ulp_and_special_cases_are_cs, 0,
                        2 * DISTINCT_FUNCTIONS);
    tcase_add_loop_test(group, whole_powers_roots_and_logarithms_are_exact, 0, 2);
    tcase_add_loop_test(group, well_known_values_are_correctly_rounded, 0, 2);
    tcase_add_loop_test(group, bounded_functions_never_pass_1, 0, 2);
}
