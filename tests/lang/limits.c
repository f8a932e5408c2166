/* Source of any size or depth gets an answer, and the next build still works. */
#include "tests/lang/snippet.h"
#include "tests/support/usage.h"

#include <sys/resource.h>

static const char *nested_calls(int depth)
{
    return test_format("#define SAME(x) x\n#define VALUE %s7%s", snippet_repeat("SAME(", depth),
                       snippet_repeat(")", depth));
}

static const char *macro_chain(int depth)
{
    return test_format("%s#define LINK%d 7\n#define VALUE LINK0",
                       snippet_repeat("#define LINK%1$d LINK%2$d\n", depth), depth);
}

static const char *nested_condition(int depth)
{
    return test_format("#if %s1%s\n#define VALUE 7\n#endif", snippet_repeat("(", depth),
                       snippet_repeat(")", depth));
}

static const char *negated_condition(int depth)
{
    return test_format("#if %s1\n#define VALUE 7\n#endif", snippet_repeat("!", depth));
}

static const char *(*const nestings[])(int) = {nested_calls, nested_condition, negated_condition};

static void assert_refused(const char *top, const char *body, const char *part)
{
    FAILS(snippet_build(snippet_kernel(top, body)), KILN_ERR_INVALID, part);
    ASSERT_CONTAINS(kiln_last_error(), "user.c:");
    ck_assert_int_eq(snippet_run("", "*out = 42;"), 42);
}

START_TEST(the_preprocessor_nests_1000_deep)
{
    ck_assert_int_eq(snippet_run(nestings[_i](1000), "*out = VALUE;"), 7);
}
END_TEST

START_TEST(a_chain_of_macros_has_no_limit_of_its_own)
{
    ck_assert_int_eq(snippet_run(macro_chain(100000), "*out = VALUE;"), 7);
}
END_TEST

START_TEST(deeper_nesting_is_refused)
{
    assert_refused(nestings[_i](100000), "*out = VALUE;", "nested too deeply");
}
END_TEST

/* The first takes memory, and the second only time. */
START_TEST(macros_that_double_without_end_are_refused)
{
    const char *top = test_format("%s#define TWICE60 %s",
                                  snippet_repeat("#define TWICE%1$d TWICE%2$d TWICE%2$d\n", 60),
                                  _i == 0 ? "+ 1" : "");
    assert_refused(top, "*out = 0 TWICE0;", "too large");
}
END_TEST

static const char *const huge_statics[] = {
    "static char huge[2000000000];",
    "static char huge[2000000000] = {1};",
    "static float huge[1 << 30];",
    "static float huge[(1 << 30) + 1] = {1};",
    "static char huge[65536][65536];",
    "static char a[60 << 20], b[60 << 20];",
    "static char huge[] = {[1000000000] = 1};",
};

START_TEST(a_huge_static_is_refused)
{
    assert_refused(huge_statics[_i], "", "MiB");
}
END_TEST

START_TEST(a_large_table_is_accepted)
{
    const char *top =
        test_format("static const float table[] = {%s};", snippet_repeat("%1$d.25f,\n", 500000));
    ck_assert_int_eq(snippet_run(top, "*out = table[499999] * 4;"), 1999997);
}
END_TEST

START_TEST(exhausted_memory_is_an_error)
{
    const char *unit = snippet_kernel("static char big[60 << 20];", "big[*out] = 1;");
    if (_i == 1) /* so that it is the image that does not fit */
        OK(snippet_build(snippet_kernel("", "")));
    struct rlimit before;
    getrlimit(RLIMIT_AS, &before);
    const rlim_t room = (rlim_t)usage_now().mapped_bytes + 30 * MIB;
    setrlimit(RLIMIT_AS, &(struct rlimit){room, before.rlim_max});
    struct image *image;
    const kiln_status status = snippet_compile(unit, &image);
    setrlimit(RLIMIT_AS, &before);
    FAILS(status, KILN_ERR_NO_MEMORY, "memory");
    ck_assert_int_eq(snippet_run("", "*out = 42;"), 42);
}
END_TEST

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
          "the limit is 256");
    FAILS(snippet_build(snippet_kernel("", nest_body(nests[_i], 100000))), KILN_ERR_INVALID, "256");
}
END_TEST

START_TEST(types_that_nest_through_many_declarations_are_invalid)
{
    FAILS(snippet_build(
              test_format("typedef int t0; %s", snippet_repeat("typedef t%1$d *t%2$d;", 3000))),
          KILN_ERR_INVALID, "2048");
    FAILS(snippet_build(test_format("struct s0 { int n; }; %s",
                                    snippet_repeat("struct s%2$d { struct s%1$d m; };", 300))),
          KILN_ERR_INVALID, "256");
    FAILS(snippet_build(test_format("int a%s;", snippet_repeat("[1]", 100000))), KILN_ERR_INVALID,
          "2048");
}
END_TEST

START_TEST(types_that_double_with_each_line_take_no_time_or_are_refused)
{
    const char *top = test_format("union u0 { int n; }; %s",
                                  snippet_repeat("union u%2$d { union u%1$d a, b; };", 60));
    OK(snippet_build(
        test_format("%s KILN_KERNEL(k, KILN_OUT(union u60, u)) { *u = (union u60){0}; }", top)));
    FAILS(snippet_build(test_format("typedef int t0; %s",
                                    snippet_repeat("typedef void (*t%2$d)(t%1$d, t%1$d);", 60))),
          KILN_ERR_INVALID, "2048");
}
END_TEST

static const char *else_if_chain(int links)
{
    return test_format("int n = 9999; %s *out = -1;",
                       snippet_repeat("if (n == %1$d) *out = %2$d; else ", links));
}

START_TEST(long_flat_source_runs)
{
    ck_assert_int_eq(snippet_run("", else_if_chain(10000)), 10000);
    ck_assert_int_eq(
        snippet_run("", test_format("int n = 1; *out = 0%s;", snippet_repeat(" + n", 15000))),
        15000);
    ck_assert_int_eq(
        snippet_run(test_format("static const int a[] = {%s};", snippet_repeat("%1$d,", 100000)),
                    "*out = a[99999];"),
        99999);
}
END_TEST

START_TEST(a_longer_else_if_chain_is_refused)
{
    FAILS(snippet_build(snippet_kernel("", else_if_chain(20000))), KILN_ERR_INVALID,
          "the limit is 10000");
}
END_TEST

START_TEST(a_function_has_4_mib_for_its_arrays)
{
    OK(snippet_build("void f(void) { float a[1 << 19], b[1 << 19]; int i; }"
                     "void g(void) { char a[4 << 20]; static char b[8 << 20]; }"));
    FAILS(snippet_build(snippet_kernel("", "KILN_SHARED float a[1 << 20]; { char b[] = \"\"; }")),
          KILN_ERR_INVALID, "4 MiB");
}
END_TEST

TEST_GROUP(limits)
{
    tcase_add_checked_fixture(group, test_cap_resources, NULL);
    tcase_add_loop_test(group, the_preprocessor_nests_1000_deep, 0, COUNT_OF(nestings));
    tcase_add_loop_test(group, deeper_nesting_is_refused, 0, COUNT_OF(nestings));
    tcase_add_loop_test(group, macros_that_double_without_end_are_refused, 0, 2);
    tcase_add_loop_test(group, a_huge_static_is_refused, 0, COUNT_OF(huge_statics));
    tcase_add_loop_test(group, nesting_within_the_limit_runs, 0, COUNT_OF(nests));
    tcase_add_loop_test(group, nesting_past_the_limit_is_invalid, 0, COUNT_OF(nests));
    tcase_add_test(group, types_that_nest_through_many_declarations_are_invalid);
    tcase_add_test(group, types_that_double_with_each_line_take_no_time_or_are_refused);
    tcase_add_test(group, long_flat_source_runs);
    tcase_add_test(group, a_longer_else_if_chain_is_refused);
    tcase_add_test(group, a_function_has_4_mib_for_its_arrays);
    tcase_add_test(group, a_chain_of_macros_has_no_limit_of_its_own);
    tcase_add_test(group, a_large_table_is_accepted);
    tcase_add_loop_test(group, exhausted_memory_is_an_error, 0, 2);
}
