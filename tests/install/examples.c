/* The examples, built as the manual says. */
#include "tests/install/installed.h"

#include <stdlib.h>

static const char *output_of(const char *example)
{
    const struct test_run run = as_user(test_format("make -s %s; ./%s", example, example));
    ck_assert_str_eq(run.err, "");
    return run.out;
}

START_TEST(the_first_kernel_computes_axpy)
{
    ck_assert_str_eq(output_of("axpy_host"), AXPY_RESULT);
}
END_TEST

START_TEST(an_embedded_kernel_follows_each_change_of_mode)
{
    ck_assert_str_eq(output_of("toggle"),
                     "rtc=off ran on aot: " AXPY_RESULT "rtc=tcc ran on tcc: " AXPY_RESULT
                     "rtc=native ran on native: " AXPY_RESULT "rtc=off ran on aot: " AXPY_RESULT);
}
END_TEST

START_TEST(the_double_buffer_loses_no_batch)
{
    const long long last = (1 << 20) - 1;
    ck_assert_str_eq(output_of("double_buffer"),
                     test_format("the squares of 0 to %lld add up to %lld\n", last,
                                 last * (last + 1) * (2 * last + 1) / 6));
}
END_TEST

START_TEST(the_chain_squares_each_event)
{
    ck_assert_str_eq(output_of("chain"), "100\n400\n900\n1600\n");
}
END_TEST

START_TEST(cmake_builds_the_cxx_example)
{
    as_user("cd cmake; unset PKG_CONFIG_PATH\n"
            "cmake -B build -DCMAKE_PREFIX_PATH=\"$prefix\"; cmake --build build");
    ck_assert_str_eq(as_user("cmake/build/mean").out, "3\n6\n12\n");
    ck_assert_str_eq(as_user("KILN_CHECK=on cmake/build/mean 2>&1").out, "3\n6\n12\n");
}
END_TEST

START_TEST(the_c_examples_are_clean_on_the_checking_device)
{
    setenv("KILN_CHECK", "on", 1);
    ck_assert_str_eq(output_of("axpy_host"), AXPY_RESULT);
    ASSERT_CONTAINS(output_of("toggle"), "rtc=off ran on native: " AXPY_RESULT);
    ASSERT_CONTAINS(output_of("double_buffer"), "add up to 384306618446643200\n");
}
END_TEST

TEST_GROUP(examples)
{
    tcase_add_test(group, the_c_examples_are_clean_on_the_checking_device);
    tcase_add_test(group, the_first_kernel_computes_axpy);
    tcase_add_test(group, an_embedded_kernel_follows_each_change_of_mode);
    tcase_add_test(group, the_double_buffer_loses_no_batch);
    tcase_add_test(group, the_chain_squares_each_event);
    add_test_needing("cmake", group, cmake_builds_the_cxx_example);
}
