#include "tests/tools/kiln/command.h"

#include <stdlib.h>

START_TEST(info_shows_what_there_is)
{
    const char *out = OUTPUT(KILN("info"));
    static const char *const parts[] = {"version  0.",        "tcc      libtcc",  "native   /",
                                        "cache    ",          "\n  cpu ",         "\n  host ",
                                        "\n  kiln:sequence ", "\n  memory_limit "};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ASSERT_CONTAINS(out, parts[i]);
    ASSERT_CONTAINS(out, "\n  builds.started     runs of the native compiler\n");
}
END_TEST

START_TEST(each_option_has_its_value_and_origin)
{
    const char *rtc = NULL, *rtc_origin = NULL, *bake = NULL, *bake_origin = NULL;
    int threads = 0, tcc = 0, native = 0;
    setenv("KILN_RTC", "off", 1);
    setenv("KILN_THREADS", "3", 1);
    unpack_json(OUTPUT(KILN("info", "--json")),
                "{s:i, s:{s:b}, s:{s:b}, s:{s:{s:s, s:s}, s:{s:s, s:s}}}", "threads", &threads,
                "tcc", "works", &tcc, "native", "works", &native, "options", "rtc", "value", &rtc,
                "origin", &rtc_origin, "bake", "value", &bake, "origin", &bake_origin);
    ck_assert(threads == 3 && tcc && native);
    ck_assert_str_eq(test_format("%s %s, %s %s", rtc, rtc_origin, bake, bake_origin),
                     "off environment, on default");
}
END_TEST

START_TEST(a_missing_or_broken_compiler_is_explained)
{
    const char *reason = NULL;
    setenv("KILN_CC", "no-such-\xff-compiler", 1);
    unpack_json(OUTPUT(KILN("info", "--json")), "{s:{s:s}}", "native", "reason", &reason);
    ASSERT_CONTAINS(reason, "no-such-");
    setenv("KILN_CC", "false", 1);
    ASSERT_CONTAINS(OUTPUT(KILN("info")), "native   unavailable: ");
}
END_TEST

START_TEST(bad_variables_are_all_named_and_the_rest_is_shown)
{
    setenv("KILN_RTC", "fastest", 1);
    setenv("KILN_THREADS", "many", 1);
    setenv("KILN_DEVICE", "abacus", 1);
    setenv("KILN_TREADS", "2", 1);
    setenv("KILN_BAKE", "off", 1);
    const struct test_run run = REFUSED(KILN("info"), "KILN_RTC");
    ASSERT_CONTAINS(run.err, "KILN_THREADS");
    ASSERT_CONTAINS(run.err, "abacus");
    ASSERT_CONTAINS(run.out, "KILN_TREADS is set, but");
    ASSERT_CONTAINS(run.out, "KILN_BAKE");
    ASSERT_CONTAINS(run.out, "tcc      libtcc");
    json_t *problems = NULL;
    unpack_json(REFUSED(KILN("info", "--json"), "").out, "{s:o}", "problems", &problems);
    ck_assert_uint_eq(json_array_size(problems), 3);
}
END_TEST

START_TEST(asking_leaves_a_trace_file_alone)
{
    test_write("trace.json", "precious");
    setenv("KILN_TRACE", "trace.json", 1);
    ASSERT_CONTAINS(OUTPUT(KILN("info")), "trace.json");
    ck_assert_str_eq(test_read("trace.json", NULL), "precious");
}
END_TEST

TEST_GROUP(info)
{
    tcase_add_test(group, info_shows_what_there_is);
    tcase_add_test(group, each_option_has_its_value_and_origin);
    tcase_add_test(group, a_missing_or_broken_compiler_is_explained);
    tcase_add_test(group, bad_variables_are_all_named_and_the_rest_is_shown);
    tcase_add_test(group, asking_leaves_a_trace_file_alone);
}
