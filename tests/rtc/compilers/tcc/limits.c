/* Source of any size or depth gets an answer, and the next build still works. */
#include "tests/rtc/compilers/tcc/snippet.h"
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

static const char *(*const nestings[])(int) = {nested_calls, macro_chain, nested_condition,
                                               negated_condition};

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

START_TEST(deeper_nesting_is_refused)
{
    assert_refused(nestings[_i](100000), "*out = VALUE;", _i == 0 ? "too" : "nested too deeply");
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
    const char *unit = snippet_unit(snippet_kernel("static char big[60 << 20];", ""));
    if (_i == 1) /* so that it is the image that does not fit */
        OK(snippet_build(""));
    struct rlimit before;
    getrlimit(RLIMIT_AS, &before);
    const rlim_t room = (rlim_t)usage_now().mapped_bytes + 30 * MIB;
    setrlimit(RLIMIT_AS, &(struct rlimit){room, before.rlim_max});
    struct image *image;
    const kiln_status status = tcc_compiler_build(unit, &image);
    setrlimit(RLIMIT_AS, &before);
    FAILS(status, KILN_ERR_NO_MEMORY, "memory");
    ck_assert_int_eq(snippet_run("", "*out = 42;"), 42);
}
END_TEST

TEST_GROUP(limits)
{
    tcase_add_checked_fixture(group, test_cap_resources, NULL);
    tcase_add_loop_test(group, the_preprocessor_nests_1000_deep, 0, COUNT_OF(nestings));
    tcase_add_loop_test(group, deeper_nesting_is_refused, 0, COUNT_OF(nestings));
    tcase_add_loop_test(group, macros_that_double_without_end_are_refused, 0, 2);
    tcase_add_loop_test(group, a_huge_static_is_refused, 0, COUNT_OF(huge_statics));
    tcase_add_test(group, a_large_table_is_accepted);
    tcase_add_loop_test(group, exhausted_memory_is_an_error, 0, 2);
}
