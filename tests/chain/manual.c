/* The example in the manual. */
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

START_TEST(the_manual_shows_the_example_as_it_is)
{
    const char *manual = test_read(test_source_path("docs/chains.md"), NULL);
    ASSERT_CONTAINS(manual, test_read(test_source_path("tests/chain/example.c"), NULL));
}
END_TEST

TEST_GROUP(manual)
{
    tcase_add_loop_test(group, the_example_prints_its_squares_as_c_and_as_cxx, 0, 4);
    tcase_add_test(group, the_manual_shows_the_example_as_it_is);
}
