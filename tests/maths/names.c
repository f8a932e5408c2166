/* How kernels reach the maths functions. */
#include "rtc/compilers/tcc/maths.h"
#include "tests/lang/snippet.h"
#include "tests/maths/copies.h"

#include <math.h>

START_TEST(a_sources_own_names_do_not_disturb_them)
{
    snippet_expect(
        "#define x (\n#define high )\n#define uint32_t char\n#define float_t int\n"
        "static float fmaf(float a, float b, float c) { return 0; }\n"
        "static float expf(float a) { return 7; }\n"
        "static double sin(double a) { return 100; }\n"
        "double cbrt(double);\n",
        "volatile float two = 2; double s, c; sincos(two - 2, &s, &c);"
        "double (*root)(double) = cbrt;"
        "*out = powf(two, 10) + expf(two) + s + c + root(4 * two) + __builtin_exp2(two);",
        1024 + 7 + 0 + 1 + 2 + 4);
}
END_TEST

START_TEST(a_build_holds_only_the_functions_that_its_kernel_calls)
{
    test_write("k.c", "KILN_KERNEL(k, KILN_INOUT(float, y)) { *y = expf(*y); }\n");
    const char *text = RUN(test_build_path("kiln"), "build", "k.c", "--emit").out;
    ASSERT_CONTAINS(text, test_format("%af", (float)M_LOG2E));
    ck_assert_ptr_null(strstr(text, test_format("%af", (float)M_1_PI)));
}
END_TEST

/* The conformance suite sees only those that suit this CPU. */
START_TEST(libtccs_copies_for_a_cpu_without_fma_give_the_same_bits)
{
    enum { COUNT = 2000 };
    static struct arguments at[COUNT];
    const bool is_float = _i;
    for (const struct function *f = functions; f < functions + DISTINCT_FUNCTIONS; f++) {
        const void *copy = tcc_maths_find_plain(test_format("%s%s", f->name, is_float ? "f" : ""));
        oracle_draw(f, is_float, 1, at, COUNT);
        for (size_t i = 0; i < COUNT; i++) {
            const double x = at[i].x, y = at[i].y, wanted = copies_call(f, is_float, at[i]);
            const double got = !is_float  ? f->unary ? ((double (*)(double))copy)(x)
                                                     : ((double (*)(double, double))copy)(x, y)
                                : f->unary ? ((float (*)(float))copy)((float)x)
                                          : ((float (*)(float, float))copy)((float)x, (float)y);
            if (isnan(wanted) ? !isnan(got) : bits_of(got) != bits_of(wanted))
                ck_abort_msg("%s of %a, %a is %a, not %a", f->name, x, y, got, wanted);
        }
    }
}
END_TEST

TEST_GROUP(names)
{
    tcase_add_test(group, a_sources_own_names_do_not_disturb_them);
    tcase_add_test(group, a_build_holds_only_the_functions_that_its_kernel_calls);
    tcase_add_loop_test(group, libtccs_copies_for_a_cpu_without_fma_give_the_same_bits, 0, 2);
}
