#include "tests/apps/reco/run.h"

START_TEST(help_gives_flags_and_examples)
{
    ASSERT_CONTAINS(OUTPUT(RECO_SHELL("$0 --help")), "Examples:\n  kiln-reco clusters");
    ck_assert_str_eq(OUTPUT(RECO_SHELL("$0 --version")),
                     test_format("kiln-reco %s\n", kiln_version()));
    for (const char *const *command = OPTIONS("clusters", "tracks", "demo"); *command; command++) {
        const char *help = OUTPUT(RECO(*command, "--help"));
        ASSERT_CONTAINS(help, "--place [STEP=]SIDE");
        ASSERT_CONTAINS(help, test_format("Examples:\n  kiln-reco %s", *command));
    }
}
END_TEST

static const char *const misuses[][2] = {
    {"", "start with clusters, tracks or demo"},
    {"cluster", "there is no command `cluster`"},
    {"clusters", "FILE is missing"},
    {"tracks a b", "tracks takes one FILE, not 2"},
    {"demo a", "demo takes no FILE"},
    {"clusters --momentum 1 a", "--momentum"},
    {"demo --events", "--events needs a value"},
    {"demo --json=1", "`--json=1`: that flag takes no value"},
    {"demo --events 2.5", "--events takes a whole number from 1 to"},
    {"demo --momentum 1,5", "--momentum takes a number from 0.001 to 1000000, not `1,5`"},
    {"demo --field nan", "--field takes a number"},
    {"demo --sensor 256", "--sensor takes WIDTHxHEIGHT"},
    {"demo --timing=csv", "--timing takes table, json or off"},
    {"demo --rtc fast", "native"},
    {"demo --device abacus", "abacus"},
    {"demo --depth 0", "depth"},
    {"demo --place moon", "moon"},
    {"demo --place seed=host", "seed"},
    {"demo --option colour=red", "colour"},
};

START_TEST(wrong_usage_exits_with_2)
{
    const struct test_run run = RECO_SHELL(test_format("$0 %s", misuses[_i][0]));
    ck_assert_str_eq(MISUSED(run, misuses[_i][1]).out, "");
}
END_TEST

START_TEST(a_failed_write_is_a_failure)
{
    test_write("frame", "1 1 1\n");
    write_events("hits", 1);
    for (const char *const *command =
             OPTIONS("clusters frame", "tracks hits", "demo --events 1", "--help");
         *command; command++)
        REFUSED(RECO_SHELL(test_format("$0 %s >/dev/full", *command)), "cannot write the output");
}
END_TEST

START_TEST(too_little_device_memory_is_a_failure)
{
    REFUSED(RECO("demo", "--option=memory_limit=64K"), "memory_limit");
}
END_TEST

START_TEST(timing_goes_to_standard_error_beside_csv)
{
    test_write("frame", "1 1 1\n");
    struct test_run run = RECO("clusters", "--timing", "frame");
    ck_assert_uint_eq(rows_parse(OUTPUT(run), 10).count, 1);
    ASSERT_CONTAINS(run.err, "kernel.cluster.clusters_find");
    run = RECO("clusters", "--timing=json", "frame");
    unpack_json(run.err, "{}");
    ASSERT_CONTAINS(run.err, "clusters_find");
    ck_assert_str_eq(RECO("clusters", "frame").err, "");
}
END_TEST

TEST_GROUP(usage)
{
    tcase_add_test(group, help_gives_flags_and_examples);
    tcase_add_loop_test(group, wrong_usage_exits_with_2, 0, COUNT_OF(misuses));
    tcase_add_test(group, a_failed_write_is_a_failure);
    tcase_add_test(group, too_little_device_memory_is_a_failure);
    tcase_add_test(group, timing_goes_to_standard_error_beside_csv);
}
