#include "base/common.h"
#include "tests/tools/kiln/stock.h"

#include <stdlib.h>
#include <unistd.h>

START_TEST(what_was_built_runs_natively_with_no_compiler)
{
    stock_prepare();
    setenv("KILN_RTC", "off", 1);
    setenv("KILN_CACHE_MISS", "error", 1);
    const char *first = OUTPUT(KILN("build", "k.c", "blur", "radius=3", "blur"));
    ASSERT_CONTAINS(first, "  blur  built in ");
    ck_assert_str_eq(strchr(first, '\n'), "\n");

    const char *key = NULL, *name = NULL;
    int blur_built = 1, edge_built = 0;
    unpack_json(OUTPUT(KILN("build", "k.c", "radius=3", "--json")), "{s:[{s:s, s:b}, {s:s, s:b}!]}",
                "kernels", "key", &key, "built", &blur_built, "kernel", &name, "built",
                &edge_built);
    ck_assert(!blur_built && edge_built);
    ck_assert_str_eq(name, "edge");
    ck_assert_str_eq(OUTPUT(KILN("build", "k.c", "blur", "radius=3")),
                     test_format("%.32s  blur  already there\n", first));
    ck_assert_str_eq(key, test_format("%.32s", first));

    setenv("KILN_CC", "no-such-compiler", 1);
    const struct test_run run =
        KILN("run", "k.c", "edge", "x=0", "radius=3", "--rtc", "native", "--print", "x");
    ck_assert_str_eq(OUTPUT(run), "-3\n");

    /* KILN_RTC is still off. Any compiler's build serves, and nothing else is compiled. */
    unsetenv("KILN_CACHE_MISS");
    setenv("KILN_CC", "/bin/false", 1);
    const struct test_run off = KILN("run", "k.c", "edge", "x=0", "radius=3", "--print", "x");
    ck_assert_str_eq(OUTPUT(off), "-3\n");
    ASSERT_CONTAINS(off.err, "on native");
    REFUSED(KILN("run", "k.c", "edge", "x=0", "radius=4"), "the disk cache has no build");
}
END_TEST

START_TEST(a_build_that_does_not_reach_the_disk_fails_with_the_reason)
{
    stock_prepare();
    test_write("file", "");
    REFUSED(KILN("build", "k.c", "--cache-dir", "off"), "cache_dir is off");
    REFUSED(KILN("build", "k.c", "blur", "--cache-dir", "file/cache"), "Not a directory");
    REFUSED(KILN("build", "k.c", "blur", "--option", "cache_size=1K"), "cache_size");
    REFUSED(KILN("build", "k.c", "--option", "cc=no-such-compiler"), "blur, edge\nno native");
    REFUSED(KILN("build", "k.c", "--option", "cache_miss=error"), "is not in the disk cache");
}
END_TEST

START_TEST(wrong_names_are_refused_before_anything_is_built)
{
    stock_prepare();
    REFUSED(KILN("build", "k.c", "blur", "smear"), "edge");
    REFUSED(KILN("build", "k.c", "x=1"), "k.c has no parameter `x`\n  parameters: radius");
    REFUSED(KILN("build", "k.c", "radius=0.5"), "radius=0.5");
    ck_assert_int_ne(access("cache", F_OK), 0);
}
END_TEST

START_TEST(a_report_tells_vectorised_loops_from_scalar_ones)
{
    stock_prepare();
    test_write("a: b.c",
               "KILN_KERNEL(k, KILN_IN(float, x), KILN_OUT(float, y), KILN_VAL(int, n))\n{\n"
               "    KILN_FOR(i, n) y[i] = 2 * x[i];\n"
               "    KILN_FOR(i, n) y[i] += 1.0L / x[i];\n}\n");
    int lines[2] = {0}, vectorised[2] = {0, 1};
    const char *text = NULL, *remark = NULL;
    unpack_json(OUTPUT(KILN("build", "a: b.c", "--report", "--json")),
                "{s:[{s:[{s:i, s:b, s:s}, {s:i, s:b, s:s}!]}]}", "kernels", "loops", "line",
                &lines[0], "vectorised", &vectorised[0], "text", &text, "line", &lines[1],
                "vectorised", &vectorised[1], "remark", &remark);
    ck_assert(lines[0] == 3 && vectorised[0] && lines[1] == 4 && !vectorised[1]);
    ck_assert_str_eq(text, "KILN_FOR(i, n) y[i] = 2 * x[i];");
    ASSERT_CONTAINS(remark, "long double");
    const char *table = OUTPUT(KILN("build", "a: b.c", "--report"));
    ASSERT_CONTAINS(table, "a: b.c:3  vectorised  threads run as lanes");
    ASSERT_CONTAINS(table, "a: b.c:4  scalar      it uses long double");
}
END_TEST

START_TEST(a_report_says_what_becomes_of_each_line)
{
    static const char *const lines[][2] = {
        {"float s = x[n];", "uniform       reads `x` once"},
        {"s += expf(x[i]) + sinf(s);", "contiguous    reads `x`"},
        {"s += x[3 * i];", "strided       reads `x` in steps of 3"},
        {"s += x[(int)s];", "gathered      reads `x`: the index"},
        {"s += x[100 * i];", "gathered      reads `x`: neighbouring threads are 400 bytes apart"},
        {"s += x[i % n] + x[i / n];", "uniform       reads `x` once"},
        {"while (s > 9) s /= 2;", "masked        threads leave the loop"},
        {"s = tgammaf(s);", "lane by lane  tgammaf has no vector form"},
        {"y[n - i] = s;", "contiguous    writes `y` backwards"}};
    const char *source = "KILN_KERNEL(k, KILN_IN(float, x), KILN_OUT(float, y), KILN_VAL(int, n)) "
                         "{ KILN_FOR(i, n) {";
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        source = test_format("%s%s\n", source, lines[i][0]);
    stock_prepare();
    test_write("k.c", test_format("%s} }", source));
    const char *table = OUTPUT(KILN("build", "k.c", "--report"));
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        ASSERT_CONTAINS(table, test_format("k.c:%zu  %s", i + 1, lines[i][1]));
    ck_assert_ptr_null(strstr(table, "kiln_"));
}
END_TEST

START_TEST(emit_prints_the_text_and_each_kernel_has_its_own_assumptions)
{
    write_kernel("KILN_KERNEL(plain, KILN_IN(int, x), KILN_OUT(int, y)) { *y = 7 / *x; }\n"
                 "KILN_KERNEL(wild, KILN_IN(long, x), KILN_OUT(int, y)) { *y = *(int *)*x; }");
    const char *plain = OUTPUT(KILN("build", "k.c", "plain", "--emit", "--cache-dir", "off"));
    ASSERT_CONTAINS(plain, "int *__restrict y");
    ASSERT_CONTAINS(plain, "kiln_divide_i32_(7, x[0])");
    ck_assert_ptr_null(strstr(OUTPUT(KILN("build", "k.c", "wild", "--emit")), "restrict"));
}
END_TEST

TEST_GROUP(build)
{
    tcase_add_test(group, emit_prints_the_text_and_each_kernel_has_its_own_assumptions);
    tcase_add_test(group, a_report_says_what_becomes_of_each_line);
    tcase_add_test(group, a_report_tells_vectorised_loops_from_scalar_ones);
    tcase_add_test(group, what_was_built_runs_natively_with_no_compiler);
    tcase_add_test(group, a_build_that_does_not_reach_the_disk_fails_with_the_reason);
    tcase_add_test(group, wrong_names_are_refused_before_anything_is_built);
}
