/* What the build makes: the two libraries. */
#include "tests/support/test.h"

#include <stdlib.h>

START_TEST(both_libraries_export_the_public_functions_and_nothing_else)
{
    setenv("LC_ALL", "C", 1);
    const char *expected = test_read(test_source_path("tests/build/exports.txt"), NULL);
    const struct test_run symbols =
        RUN("nm", "--defined-only", "--format=just-symbols", _i ? "--dynamic" : "--extern-only",
            test_build_path(_i ? ".libs/libkiln.so" : ".libs/libkiln.a"));
    ck_assert_str_eq(symbols.out, expected);
}
END_TEST

START_TEST(the_shared_library_has_no_text_relocations_and_no_executable_stack)
{
    const struct test_run headers = RUN("readelf", "-Wld", test_build_path(".libs/libkiln.so"));
    ASSERT_CONTAINS(headers.out, "GNU_STACK");
    ck_assert_ptr_null(strstr(headers.out, "TEXTREL"));
    ck_assert_ptr_null(strstr(headers.out, "RWE"));
}
END_TEST

TEST_GROUP(products)
{
    tcase_add_loop_test(group, both_libraries_export_the_public_functions_and_nothing_else, 0, 2);
    tcase_add_test(group, the_shared_library_has_no_text_relocations_and_no_executable_stack);
}
