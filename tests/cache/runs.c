/* One program, run again and again. */
#include "tests/cache/job.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

/* libtcc has no vector types. */
#define NATIVE_ONLY                                                                                \
    "typedef int v4 __attribute__((vector_size(16)));\n" SOURCE_OF("((v4){1, 2, 3, 4} * 7)[2]")

START_TEST(a_second_run_starts_on_native_with_no_compiler_started)
{
    job_set_up("");
    ck_assert_int_eq(RAN(JOB(.p = 1, .builds = true), 43, NATIVE, 0)->builds, 1);
    const struct result *second = RAN(JOB(.p = 1), 43, NATIVE, 0);
    ck_assert_int_eq(second->disk_hits, 1);
    ck_assert_int_eq(second->builds, 0);
    ck_assert_int_eq(rig_compiler_runs(), 1);
    RAN(JOB(.p = 1, .options = OPTIONS("rtc=tcc")), 43, TCC, 0);
    RAN(JOB(.p = 2), 44, TCC, 0);

    const struct journal journal = cache_journal();
    ck_assert_int_eq(journal.data.hits, 1);
    ck_assert_int_eq(journal.data.misses, 2);
    ck_assert_int_gt(journal.data.time_saved, 0);
}
END_TEST

START_TEST(source_that_only_the_native_compiler_accepts_starts_warm_too)
{
    job_set_up("");
    test_write("k.c", NATIVE_ONLY);
    ck_assert_int_eq(JOB(.options = OPTIONS("rtc=tcc"))->status, KILN_ERR_COMPILE);
    RAN(JOB(.p = 1), 22, NATIVE, 0);
    const int runs = rig_compiler_runs();
    RAN(JOB(.p = 1), 22, NATIVE, 0);
    RAN(JOB(.p = 1, .options = OPTIONS(NO_COMPILER, "cache_miss=error")), 22, NATIVE, 0);
    ck_assert_int_eq(rig_compiler_runs(), runs);
}
END_TEST

START_TEST(a_short_job_is_on_native_from_its_fourth_run)
{
    job_set_up("");
    for (int run = 1; run <= 3; run++)
        ck_assert_int_eq(JOB(.idles = true, .leaves_open = _i)->disk_hits, 0);
    ck_assert_int_eq(rig_compiler_runs(), 1);
    RAN(JOB(.leaves_open = _i), 42, NATIVE, 0);
    ck_assert_int_eq(rig_compiler_runs(), 1);
}
END_TEST

/* 256K leaves the journal five slots, so the job has more kernels than it can remember. */
START_TEST(a_short_job_with_more_kernels_than_the_journal_holds_ends_up_on_native)
{
    enum { VARIANTS = 7 };
    job_set_up("");
    setenv("KILN_CACHE_SIZE", "256K", 1);
    int natives = 0;
    for (int run = 0; run < 3 * VARIANTS && natives < VARIANTS; run++)
        natives = JOB(.idles = true, .further_variants = VARIANTS - 1)->natives;
    ck_assert_int_eq(natives, VARIANTS);
    ck_assert_int_eq(rig_compiler_runs(), VARIANTS);
}
END_TEST

START_TEST(one_run_waits_for_eight_builds_at_most)
{
    job_set_up("exit 1");
    for (int run = 1; run <= 3; run++)
        RAN(JOB(.idles = true, .further_variants = 299), 0, TCC, 1);
    ck_assert_int_eq(rig_compiler_runs(), 8);
    ck_assert_int_eq(cache_journal().data.misses, 900);
}
END_TEST

START_TEST(a_build_that_fails_is_tried_ever_more_rarely)
{
    job_set_up("exit 1");
    for (int run = 1; run <= 20; run++) {
        RAN(JOB(.idles = true), 0, TCC, 1);
        ck_assert_int_eq(rig_compiler_runs(), (run >= 3) + (run >= 3 + 12));
    }
}
END_TEST

START_TEST(a_build_that_was_evicted_is_earned_as_soon_as_at_first)
{
    job_set_up("");
    for (int round = 1; round <= 2; round++) {
        for (int run = 1; run <= 3; run++)
            ck_assert_int_eq(JOB(.idles = true)->disk_hits, 0);
        ck_assert_int_eq(rig_compiler_runs(), round);
        ck_assert_int_eq(unlink(cache_list("cache").path), 0);
    }
}
END_TEST

/* Both endings at once, since each takes ten seconds. */
START_TEST(a_compiler_that_hangs_keeps_no_short_job_from_ending)
{
    job_set_up("exec sleep 1000");
    for (int run = 1; run <= 3; run++) {
        struct result *closing =
            job_start((struct job){.idles = true, .options = OPTIONS("cache_dir=other")});
        RAN(JOB(.idles = true, .leaves_open = true), 0, TCC, 0);
        RAN(job_finish(closing), 0, TCC, 0);
    }
    ck_assert_int_eq(rig_compiler_runs(), 2);
    char *rest = test_read("runs", NULL);
    for (int i = 0; i < 2; i++)
        ck_assert(kill((pid_t)strtol(rest, &rest, 10), 0) != 0 && errno == ESRCH);
}
END_TEST

START_TEST(cache_miss_error_refuses_what_is_not_stored_and_builds_nothing)
{
    job_set_up("");
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    setenv("KILN_CACHE_MISS", "error", 1);
    RAN(JOB(.p = 0), 42, NATIVE, 0);
    for (int run = 1; run <= 4; run++) {
        const struct result *missed = JOB(.p = 1);
        ck_assert_int_eq(missed->status, KILN_ERR_NOT_FOUND);
        ASSERT_CONTAINS(missed->error, "cache_miss=error, and k.c: k is not in the disk cache /");
    }
    ASSERT_CONTAINS(JOB(.options = OPTIONS("cache_dir=off"))->error, "cache_dir is off");
    ck_assert_int_eq(rig_compiler_runs(), 1);
}
END_TEST

START_TEST(a_cache_size_of_0_reads_and_changes_nothing)
{
    job_set_up("");
    RAN(JOB(.builds = true, .options = OPTIONS("cache_size=0")), 42, NATIVE, 0);
    ck_assert(!exists("cache"));
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    const char *const *look = OPTIONS("find", "cache", "-printf", "%p %s %T@\n");
    const char *before = test_run(look).out;
    setenv("KILN_CACHE_SIZE", "0", 1);
    RAN(JOB(.p = 0), 42, NATIVE, 0);
    RAN(JOB(.p = 1, .builds = true), 43, NATIVE, 0);
    ck_assert_str_eq(test_run(look).out, before);
}
END_TEST

TEST_GROUP(runs)
{
    tcase_add_test(group, a_second_run_starts_on_native_with_no_compiler_started);
    tcase_add_test(group, source_that_only_the_native_compiler_accepts_starts_warm_too);
    tcase_add_loop_test(group, a_short_job_is_on_native_from_its_fourth_run, 0, 2);
    tcase_add_test(group, a_short_job_with_more_kernels_than_the_journal_holds_ends_up_on_native);
    tcase_add_test(group, one_run_waits_for_eight_builds_at_most);
    tcase_add_test(group, a_build_that_fails_is_tried_ever_more_rarely);
    tcase_add_test(group, a_build_that_was_evicted_is_earned_as_soon_as_at_first);
    tcase_add_test(group, a_compiler_that_hangs_keeps_no_short_job_from_ending);
    tcase_add_test(group, cache_miss_error_refuses_what_is_not_stored_and_builds_nothing);
    tcase_add_test(group, a_cache_size_of_0_reads_and_changes_nothing);
}
