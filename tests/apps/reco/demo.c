#include "tests/apps/reco/run.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* With 1% of the hits lost, 99.99% of the particles keep seven of nine; merged clusters cost more.
 */
START_TEST(the_demo_finds_its_particles_with_standard_pulls)
{
    const char *text =
        OUTPUT(RECO("demo", "--events=2000", "--json", _i ? "--field=20" : "--field=0"));
    int events = 0, particles = 0, fakes = 0;
    double efficiency = 0, chi2 = 0;
    unpack_json(text, "{si si sF si sF}", "events", &events, "particles", &particles, "efficiency",
                &efficiency, "fakes", &fakes, "chi2_per_ndf", &chi2);
    ck_assert_int_eq(events, 2000);
    ck_assert_int_eq(particles, 16000);
    ck_assert(efficiency > 0.99 && efficiency <= 1);
    ck_assert_int_lt(fakes, particles / 100);
    ck_assert_double_eq_tol(chi2, 1, 0.05);
    for (const char *const *name = OPTIONS("y", "z", "slope_y", "slope_z"); *name; name++) {
        double mean = 1, width = 0;
        unpack_json(text, "{s{s{sF sF}}}", "pulls", *name, "mean", &mean, "width", &width);
        ck_assert_double_eq_tol(mean, 0, 0.05);
        ck_assert_double_eq_tol(width, 1, 0.05);
    }
}
END_TEST

START_TEST(cuts_reach_the_kernels)
{
    static const char *const cuts[] = {"--threshold=1000", "--min-size=9", "--max-slope=0",
                                       "--window=0", "--max-chi2=1e-9"};
    double efficiency = 1;
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        unpack_json(OUTPUT(RECO("demo", "--events=200", "--json", cuts[i])), "{sF}", "efficiency",
                    &efficiency);
        ck_assert_msg(efficiency < 0.5, "%s leaves %g", cuts[i], efficiency);
    }
    /* All nine hits are there for 0.99^9 of the particles. */
    unpack_json(OUTPUT(RECO("demo", "--events=2000", "--json", "--max-holes=0")), "{sF}",
                "efficiency", &efficiency);
    ck_assert_double_eq_tol(efficiency, 0.9135, 0.02);
}
END_TEST

/* Noise on three small planes makes far more tracks than particles. */
START_TEST(too_many_tracks_are_retried_with_the_same_result)
{
    const char *checksums[2];
    for (int i = 0; i < 2; i++) {
        int retries = 0, tracks = 0;
        unpack_json(OUTPUT(RECO("demo", "--events=40", "--json", "--planes=3", "--tracks=1",
                                "--noise=100", "--sensor=48x48", i ? "--batch=3" : "--batch=40",
                                i ? "--place=follow=host" : "--depth=1")),
                    "{si ss s{si}}", "tracks", &tracks, "checksum", &checksums[i], "timing",
                    "retries", &retries);
        ck_assert_int_gt(tracks, 40);
        ck_assert_int_gt(retries, 0);
    }
    ck_assert_str_eq(checksums[0], checksums[1]);
}
END_TEST

START_TEST(the_report_shows_the_steps_and_only_the_transfers_that_are_needed)
{
    const char *text = OUTPUT(RECO("demo", "--events=10"));
    for (const char *const *row =
             OPTIONS("efficiency", "step.cluster", "step.follow", "kernel.fit.tracks_fit",
                     "upload.pixels", "download.states", "memory.device");
         *row; row++)
        ASSERT_CONTAINS(text, *row);
    ck_assert_ptr_null(strstr(text, "download.clusters"));
    text = OUTPUT(RECO("demo", "--events=10", "--place=follow=host"));
    ASSERT_CONTAINS(text, "download.clusters");
    ASSERT_CONTAINS(text, "upload.hits");
    ck_assert_ptr_null(strstr(OUTPUT(RECO("demo", "--events=10", "--place=host")), "load."));
}
END_TEST

/* The run would take days, so it ends when its first progress has been read. */
START_TEST(progress_shows_on_a_terminal_only)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const char *script =
        test_format("$0 demo --events 1e12 2>%s & a=$!; $0 demo --events 1e12 2>log & b=$!; "
                    "dd bs=1 count=80 status=none <&%d; kill $a $b",
                    ptsname(terminal), terminal);
    ASSERT_CONTAINS(OUTPUT(RECO_SHELL(script)), " of 1000000000000 events (0%)");
    ck_assert_str_eq(test_read("log", NULL), "");
}
END_TEST

struct census {
    long allocations, kibibytes;
};

static struct census census_take(const char *command)
{
    const struct test_run run =
        RECO_SHELL(test_format("LD_PRELOAD=./census.so $0 %s --batch 16 >/dev/null", command));
    char *at = strstr(command_expect(run, 0, "census ", __FILE__, __LINE__).err, "census ") + 7;
    const long allocations = strtol(at, &at, 10);
    return (struct census){allocations, strtol(at, NULL, 10)};
}

/* The 9,000 further events are 562 batches. Pools and queues may fill a little later in one run. */
START_TEST(memory_is_flat_and_no_event_allocates)
{
    static const char *const commands[][2] = {
        {"demo --events 1000", "demo --events 10000"},
        {"demo --events 1000 --device host --depth 1",
         "demo --events 10000 --device host --depth 1"},
        {"tracks few", "tracks many"},
        {"clusters $(yes f | head -1000)", "clusters $(yes f | head -10000)"}};
    OUTPUT(RUN("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", "census.so",
               test_source_path("tests/apps/reco/census.c")));
    write_events("few", 1000);
    write_events("many", 10000);
    test_write("f", "2 2 2\n1 1 1\n9 9 9\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct census few = census_take(commands[i][0]), many = census_take(commands[i][1]);
        ck_assert(few.allocations > 0 && few.kibibytes > 0);
        ck_assert_msg(many.allocations - few.allocations < 100 &&
                          many.kibibytes - few.kibibytes < 1024,
                      "%s: %ld allocations and %ld KiB, after %ld and %ld", commands[i][1],
                      many.allocations, many.kibibytes, few.allocations, few.kibibytes);
    }
}
END_TEST

TEST_GROUP(demo)
{
    tcase_add_loop_test(group, the_demo_finds_its_particles_with_standard_pulls, 0, 2);
    tcase_add_test(group, cuts_reach_the_kernels);
    tcase_add_test(group, too_many_tracks_are_retried_with_the_same_result);
    tcase_add_test(group, the_report_shows_the_steps_and_only_the_transfers_that_are_needed);
    tcase_add_test(group, progress_shows_on_a_terminal_only);
    if (dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size"))
        test_skip("memory_is_flat_and_no_event_allocates", "a sanitizer has replaced malloc");
    else
        tcase_add_test(group, memory_is_flat_and_no_event_allocates);
}
