/* Processes that want the same kernel at the same time. */
#include "base/clock.h"
#include "cache/claim.h"
#include "tests/cache/job.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#define RANKS 8

/* The first compiler waits for the file "go". */
#define FIRST_IS_GATED "mkdir first 2>/dev/null && until [ -e go ]; do sleep 0.02; done"

static bool is_at_the_claims(const struct result *rank)
{
    const char *descriptors = test_format("/proc/%d/fd", (int)rank->process);
    return *RUN("find", descriptors, "-lname", "*/claims").out != '\0';
}

static void start_ranks(struct result *ranks[RANKS])
{
    for (int i = 0; i < RANKS; i++)
        ranks[i] = job_start((struct job){.builds = true});
    for (int i = 0; i < RANKS; i++)
        AWAIT(is_at_the_claims(ranks[i]));
}

static void expect_one_build_among(struct result *ranks[RANKS])
{
    int64_t builds = 0;
    int64_t hits = 0;
    for (int i = 0; i < RANKS; i++) {
        builds += RAN(job_finish(ranks[i]), 42, NATIVE, 0)->builds;
        hits += ranks[i]->disk_hits;
    }
    ck_assert_int_eq(builds, 1);
    ck_assert_int_eq(hits, RANKS - 1);
    ck_assert_int_eq(cache_list("cache").entries, 1);
    ck_assert_int_eq(cache_list("cache").temporaries, 0);
}

static struct result *start_holder(void)
{
    job_set_up(FIRST_IS_GATED);
    struct result *holder = job_start((struct job){.builds = true});
    AWAIT(exists("first"));
    return holder;
}

START_TEST(eight_processes_on_a_cold_cache_make_one_build_between_them)
{
    struct result *ranks[RANKS];
    job_set_up(FIRST_IS_GATED);
    start_ranks(ranks);
    test_write("go", "");
    expect_one_build_among(ranks);
    ck_assert_int_eq(rig_compiler_runs(), 1);
}
END_TEST

START_TEST(one_of_the_others_takes_over_from_a_builder_that_is_killed)
{
    struct result *ranks[RANKS];
    const struct result *holder = start_holder();
    start_ranks(ranks);
    kill(holder->process, SIGKILL);
    ck_assert_int_eq(waitpid(holder->process, NULL, 0), holder->process);
    expect_one_build_among(ranks);
    ck_assert_int_eq(rig_compiler_runs(), 2);
    kill(-(pid_t)strtol(test_read("runs", NULL), NULL, 10), SIGKILL); /* the orphaned compiler */
}
END_TEST

START_TEST(one_of_the_others_takes_over_from_a_builder_that_is_stopped)
{
    struct result *ranks[RANKS];
    struct result *holder = start_holder();
    start_ranks(ranks);
    kill(holder->process, SIGSTOP);
    expect_one_build_among(ranks);
    ck_assert_int_eq(rig_compiler_runs(), 2);
    test_write("go", "");
    kill(holder->process, SIGCONT);
    RAN(job_finish(holder), 42, NATIVE, 0);
    RAN(JOB(.p = 0), 42, NATIVE, 0);
}
END_TEST

START_TEST(a_launch_does_not_wait_for_the_build_of_another_process)
{
    struct result *holder = start_holder();
    RAN(JOB(.p = 0), 42, TCC, 0);
    RAN(JOB(.p = 1, .builds = true), 43, NATIVE, 0);
    test_write("go", "");
    RAN(job_finish(holder), 42, NATIVE, 0);
}
END_TEST

/* The waiter's memory is set back, in place of a wait. */
START_TEST(a_claim_holds_for_as_long_as_it_is_renewed)
{
    const struct disk_cache cache = cache_at("cache", 0);
    struct claim holder;
    struct claim waiter;
    claim_open(&holder, &cache.folder, (struct key){UINT64_MAX, 1});
    claim_open(&waiter, &cache.folder, holder.key);
    ck_assert(claim_try(&holder));
    for (int i = 0; i < 10; i++) {
        claim_renew(&holder);
        waiter.seen -= 60 * SECOND;
        ck_assert(!claim_try(&waiter));
    }
    waiter.seen -= 60 * SECOND;
    ck_assert(claim_try(&waiter) || claim_try(&waiter));
    claim_close(&holder);
    claim_close(&waiter);
}
END_TEST

START_TEST(a_forked_child_does_not_keep_a_claim_alive)
{
    const struct disk_cache cache = cache_at("cache", 0);
    struct claim claim;
    claim_open(&claim, &cache.folder, (struct key){1, 1});
    ck_assert(claim_try(&claim));
    const pid_t child = child_start();
    if (child == 0) {
        AWAIT(exists("go"));
        _exit(0);
    }
    claim_close(&claim);
    claim_open(&claim, &cache.folder, (struct key){1, 1});
    ck_assert(claim_try(&claim));
    test_write("go", "");
    child_finish(child);
}
END_TEST

/* A wait of 50 ms for each of these misses would run into the test's timeout. */
START_TEST(a_process_that_is_stopped_in_the_journal_holds_up_nobody)
{
    job_set_up("");
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    const struct disk_cache cache = cache_at("cache", 1024 * MIB);
    struct journal held;
    ck_assert(journal_open(&held, &cache.folder, true));
    struct stat before;
    struct stat after;
    ck_assert_int_eq(stat(cache_list("cache").path, &before), 0);
    RAN(JOB(.p = 0), 42, NATIVE, 0);
    ck_assert_int_eq(stat(cache_list("cache").path, &after), 0);
    ck_assert_int_gt(clock_from_timespec(after.st_mtim), clock_from_timespec(before.st_mtim));
    RAN(JOB(.p = 1, .builds = true), 43, NATIVE, 0);
    RAN(JOB(.p = 1), 43, NATIVE, 0);
    for (int i = 0; i < 5000; i++)
        ck_assert(!disk_cache_count_miss(&cache, (struct key){1, 1}, "", 1, true));
    journal_close(&held, false);
    ck_assert(disk_cache_count_miss(&cache, (struct key){1, 1}, "", 1, true));
}
END_TEST

TEST_GROUP(ranks)
{
    tcase_add_test(group, eight_processes_on_a_cold_cache_make_one_build_between_them);
    tcase_add_test(group, one_of_the_others_takes_over_from_a_builder_that_is_killed);
    tcase_add_test(group, one_of_the_others_takes_over_from_a_builder_that_is_stopped);
    tcase_add_test(group, a_launch_does_not_wait_for_the_build_of_another_process);
    tcase_add_test(group, a_claim_holds_for_as_long_as_it_is_renewed);
    tcase_add_test(group, a_forked_child_does_not_keep_a_claim_alive);
    tcase_add_test(group, a_process_that_is_stopped_in_the_journal_holds_up_nobody);
}
