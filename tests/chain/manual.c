/* examples/chain.c, which the manual follows. */
#include "tests/support/test.h"

START_TEST(the_example_prints_its_squares_as_c_and_as_cxx)
{
    const struct test_run example =
        RUN(test_build_path(_i & 1 ? "tests/chain/example_cxx" : "tests/chain/example"), "rtc=tcc",
            "depth=3", _i & 2 ? "place=square=host" : "place=device");
    ck_assert_str_eq(example.err, "");
    ck_assert_str_eq(example.out, "100\n400\n900\n1600\n");
}
END_TEST

TEST_GROUP(manual)
{
    tcase_add_loop_test(group, the_example_prints_its_squares_as_c_and_as_cxx, 0, 4);
}
