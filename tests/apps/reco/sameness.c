/* How the chain is run never shows in its output. The demo's checksum covers every bit of its fits.
 */
#include "tests/apps/reco/run.h"
#include "tests/cuda/probe.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const ways[] = {
    "--device host",
    "--device host --depth 1 --threads 1",
    "--threads 1",
    "--threads 5 --depth 2",
    "--depth 1",
    "--depth 16 --batch 3",
    "--batch 65536",
    "--place host",
    "--option pool=off --option debug=3 --batch 50",
    "--option keep=all",
    "--rtc tcc",
    "--rtc tcc --device host --option bake=off",
    "--rtc auto --batch 20",
    "--rtc native",
    "--rtc native --device host --threads 3",
};

static void ways_compare(const char *command)
{
    setenv("KILN_CACHE_DIR", "cache", 1);
    const char *expected = OUTPUT(RECO_SHELL(test_format("$0 %s", command)));
    ck_assert_uint_gt(strlen(expected), 200);
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        assert_same_lines(OUTPUT(RECO_SHELL(test_format("$0 %s %s", command, ways[i]))), expected,
                          ways[i]);
}

START_TEST(clusters_are_the_same_in_every_way)
{
    uint64_t seed = 2;
    for (int frame = 0; frame < 30; frame++) {
        FILE *file = fopen(test_format("frame%d", frame), "we");
        for (int at = 0; at < 200 * frame; at += 1 + (int)(test_random(&seed) % 12))
            fprintf(file, "%d %d %d\n", at % 64, at / 64, at % 7);
        fclose(file);
    }
    ways_compare("clusters --min-radius 0.6 frame*");
}
END_TEST

START_TEST(tracks_are_the_same_in_every_way)
{
    write_events("hits", 300);
    ways_compare("tracks --field 2 hits");
}
END_TEST

#define DEMO "demo --events 300 --field 2 --timing=off"

START_TEST(the_demo_is_the_same_in_every_way)
{
    ways_compare(DEMO);
}
END_TEST

START_TEST(the_demo_is_the_same_in_every_placement)
{
    static const char *const sides[] = {"device", "host"};
    const char *expected = OUTPUT(RECO_SHELL("$0 " DEMO));
    for (int i = 1; i < 8; i++) {
        const char *script = test_format(
            "$0 " DEMO " --batch 64 --place cluster=%s --place follow=%s --place fit=%s",
            sides[i & 1], sides[i >> 1 & 1], sides[i >> 2]);
        assert_same_lines(OUTPUT(RECO_SHELL(script)), expected, script);
    }
}
END_TEST

START_TEST(the_real_data_is_the_same_in_every_way)
{
    setenv("DATA", data_path("."), 1);
    ways_compare("clusters \"$DATA\"/timepix/frames/*.txt");
    ways_compare("tracks --field 2 \"$DATA\"/telescope/measurements.csv");
}
END_TEST

static void compare_with_gpu(const char *command)
{
    static const char *const gpu_ways[] = {"--depth 1", "--depth 3 --batch 20",
                                           "--depth 2 --option bake=off --place cluster=host"};
    const char *expected = OUTPUT(RECO_SHELL(test_format("$0 %s", command)));
    ck_assert_uint_gt(strlen(expected), 200);
    /* Only the demo has a step named `cluster` beside others. */
    for (size_t i = 0; i < COUNT_OF(gpu_ways) - (strcmp(command, DEMO) != 0); i++) {
        const char *script = test_format("$0 %s --device cuda --rtc auto %s", command, gpu_ways[i]);
        assert_same_lines(OUTPUT(RECO_SHELL(script)), expected, script);
    }
}

START_TEST(a_gpu_gives_the_demo_bit_for_bit)
{
    compare_with_gpu(DEMO);
}
END_TEST

START_TEST(a_gpu_gives_the_same_on_the_real_data)
{
    setenv("DATA", data_path("."), 1);
    compare_with_gpu("clusters \"$DATA\"/timepix/frames/*.txt");
    compare_with_gpu("tracks --field 2 \"$DATA\"/telescope/measurements.csv");
}
END_TEST

TEST_GROUP(on_a_gpu)
{
    ADD_UNLESS(gpu_absence(), a_gpu_gives_the_demo_bit_for_bit, 1);
    if (gpu_absence())
        test_skip("a_gpu_gives_the_same_on_the_real_data", gpu_absence());
    else
        add_data_test(group, a_gpu_gives_the_same_on_the_real_data);
}

TEST_GROUP(sameness)
{
    tcase_add_test(group, clusters_are_the_same_in_every_way);
    tcase_add_test(group, tracks_are_the_same_in_every_way);
    tcase_add_test(group, the_demo_is_the_same_in_every_way);
    tcase_add_test(group, the_demo_is_the_same_in_every_placement);
    add_data_test(group, the_real_data_is_the_same_in_every_way);
}
