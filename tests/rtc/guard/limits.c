/* The limits on nesting and on sizes, from both sides. */
#include "tests/rtc/guard/wary.h"

/* What goes before the core at each level, the core, and what goes after it. */
static const char *const nests[][3] = {
    {"(", "*out = 1", ")"},
    {"{", "*out = 1;", "}"},
    {"if (out) {", "*out = 1;", "}"},
    {"if (out) ", "*out = 1", ""},
    {"for (;;) ", "{ *out = 1; return; }", ""},
    {"- ", "(*out = 1)", ""},
    {"(long)", "(*out = 1)", ""},
    {"!out ? 0 : ", "(*out = 1)", ""},
    {"*out = ", "1", ""},
};

static const char *nest_body(const char *const nest[3], int levels)
{
    return test_format("%s%s%s;", snippet_repeat(nest[0], levels), nest[1],
                       snippet_repeat(nest[2], levels));
}

START_TEST(nesting_within_the_limit_runs)
{
    ck_assert_int_eq(snippet_run("", nest_body(nests[_i], 248)), 1);
}
END_TEST

START_TEST(nesting_past_the_limit_is_invalid)
{
    FAILS(snippet_build(snippet_kernel("", nest_body(nests[_i], 257))), KILN_ERR_INVALID,
          "user.c:2: the source nests deeper than the limit of 256");
    FAILS(wary_check(plain_function("", nest_body(nests[_i], 100000))), KILN_ERR_INVALID, "256");
}
END_TEST

START_TEST(types_that_nest_through_many_declarations_are_invalid)
{
    FAILS(
        wary_check(test_format("typedef int t0; %s", snippet_repeat("typedef t%1$d *t%2$d;", 300))),
        KILN_ERR_INVALID, "256");
    FAILS(wary_check(test_format("struct s0 { int n; }; %s",
                                 snippet_repeat("struct s%2$d { struct s%1$d m; };", 300))),
          KILN_ERR_INVALID, "256");
    FAILS(wary_check(test_format("int a%s;", snippet_repeat("[1]", 100000))), KILN_ERR_INVALID,
          "256");
}
END_TEST

START_TEST(types_that_double_with_each_line_are_refused)
{
    FAILS(wary_check(test_format("union u0 { int n; }; %s",
                                 snippet_repeat("union u%2$d { union u%1$d a, b; };", 60))),
          KILN_ERR_COMPILE, "too many members");
    FAILS(wary_check(test_format("typedef int t0; %s",
                                 snippet_repeat("typedef void (*t%2$d)(t%1$d, t%1$d);", 60))),
          KILN_ERR_COMPILE, "too large");
}
END_TEST

static const char *else_if_chain(int links)
{
    return test_format("int n = 15999; %s *out = -1;",
                       snippet_repeat("if (n == %1$d) *out = %2$d; else ", links));
}

START_TEST(long_flat_source_runs)
{
    ck_assert_int_eq(snippet_run("", else_if_chain(16000)), 16000);
    ck_assert_int_eq(
        snippet_run("", test_format("int n = 1; *out = 0%s;", snippet_repeat(" + n", 50000))),
        50000);
    ck_assert_int_eq(
        snippet_run(test_format("static const int a[] = {%s};", snippet_repeat("%1$d,", 100000)),
                    "*out = a[99999];"),
        99999);
}
END_TEST

START_TEST(a_longer_else_if_chain_is_left_to_the_native_compiler)
{
    FAILS(wary_check(plain_function("", else_if_chain(20000))), KILN_ERR_COMPILE, "else-if chain");
}
END_TEST

START_TEST(a_function_has_4_mib_for_its_arrays)
{
    OK(wary_check("void f(void) { float a[1 << 19], b[1 << 19]; int i; }"
                  "void g(void) { char a[4 << 20]; static char b[8 << 20]; }"));
    FAILS(snippet_build(snippet_kernel("", "KILN_SHARED float a[1 << 20]; { char b[] = \"\"; }")),
          KILN_ERR_INVALID, "user.c:2: a function's local arrays pass the limit of 4 MiB");
}
END_TEST

START_TEST(a_limit_outranks_an_earlier_trap)
{
    FAILS(wary_check(plain_function("", "long double x = 1; char a[5 << 20];")), KILN_ERR_INVALID,
          "4 MiB");
}
END_TEST

START_TEST(sizes_that_would_wrap_or_exhaust_libtcc_are_refused)
{
    OK(wary_check("static char a[256 << 20];"));
    FAILS(wary_check("static char a[200 << 20], b[57 << 20];"), KILN_ERR_INVALID, "256 MiB");
    FAILS(wary_check("char a[1L << 32];"), KILN_ERR_INVALID, "256 MiB");
    FAILS(wary_check("long a[1 << 28][1 << 28][1 << 28];"), KILN_ERR_INVALID, "256 MiB");
    FAILS(wary_check("char a[-1UL];"), KILN_ERR_INVALID, "256 MiB");
    FAILS(wary_check("int a[] = {[1 << 27] = 1};"), KILN_ERR_INVALID, "256 MiB");
    FAILS(wary_check("char a[] = {[1L << 62] = 1};"), KILN_ERR_INVALID, "256 MiB");
    FAILS(wary_check("char a[2 - 3];"), KILN_ERR_COMPILE, "negative");
    FAILS(wary_check("float (*rows)[1 << 30];"), KILN_ERR_COMPILE, "256 MiB");
}
END_TEST

TEST_GROUP(limits)
{
    tcase_add_checked_fixture(group, test_cap_resources, NULL);
    tcase_add_loop_test(group, nesting_within_the_limit_runs, 0, COUNT_OF(nests));
    tcase_add_loop_test(group, nesting_past_the_limit_is_invalid, 0, COUNT_OF(nests));
    tcase_add_test(group, types_that_nest_through_many_declarations_are_invalid);
    tcase_add_test(group, types_that_double_with_each_line_are_refused);
    tcase_add_test(group, long_flat_source_runs);
    tcase_add_test(group, a_longer_else_if_chain_is_left_to_the_native_compiler);
    tcase_add_test(group, a_function_has_4_mib_for_its_arrays);
    tcase_add_test(group, a_limit_outranks_an_earlier_trap);
    tcase_add_test(group, sizes_that_would_wrap_or_exhaust_libtcc_are_refused);
}
