/* Kiln in a process that has habits of its own. tests/rtc has a process that ignores SIGCHLD, and
 * tests/conformance one that flushes to zero. */
#include "tests/guest/stay.h"

#include <dlfcn.h>
#include <libtcc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>

#define SMALL_STACK_BYTES (64 << 10) /* as docs/host-api.md promises */

static void *run_cold_and_warm(void *job)
{
    job_run(job);
    if (!*((struct job *)job)->failure)
        job_run(job);
    return NULL;
}

START_TEST(a_small_stack_is_enough_for_every_call)
{
    struct job job = {.device = _i ? "host" : "cpu"};
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES);
    pthread_attr_setguardsize(&attributes, 1 << 20); /* so that no large frame jumps over it */
    ck_assert_int_eq(pthread_create(&thread, &attributes, run_cold_and_warm, &job), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    ck_assert_str_eq(job.failure, "");
}
END_TEST

static atomic_int signals_here, signals_elsewhere;

static void count_signal(int number)
{
    (void)number;
    ++*(gettid() == getpid() ? &signals_here : &signals_elsewhere);
}

/* Without SA_RESTART, each signal interrupts a call that waits. */
START_TEST(signals_interrupt_nothing_and_reach_only_the_applications_threads)
{
    struct job job = {.device = _i ? "host" : "cpu"};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal}, NULL);
    for (int round = 0; round < 10; round++) {
        stay_empty_cache();
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
        run_cold_and_warm(&job);
        setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
        ck_assert_str_eq(job.failure, "");
    }
    ck_assert_int_gt(signals_here, 10);
    ck_assert_int_eq(signals_elsewhere, 0);
    ck_assert_int_eq(rig_warnings, 0);
    ck_assert_int_eq(rig_compiler_runs(), 10);
}
END_TEST

/* The umask and the working folder. */
static const char *settings(void)
{

    return RUN("sh", "-c", "umask; pwd -P").out;
}

static const char *settings_before, *inherited_before;
static sigset_t mask_before;
static struct sigaction actions_before[SIGSYS + 1];

static const char *inherited_descriptors(void)
{
    return RUN("sh", "-c", "ls /proc/self/fd | wc -l").out;
}

static void assert_process_is_untouched(void)
{
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        ck_assert(action.sa_handler == actions_before[number].sa_handler);
        ck_assert_int_eq(sigismember(&mask, number), sigismember(&mask_before, number));
    }
    ck_assert_str_eq(settings(), settings_before);
    ck_assert_str_eq(inherited_descriptors(), inherited_before);
    ck_assert_ptr_null(strstr(test_read("/proc/self/maps", NULL), " rwx"));
}

START_TEST(no_page_is_writable_and_executable_and_no_setting_or_descriptor_escapes)
{
    sigemptyset(&mask_before);
    sigaddset(&mask_before, SIGUSR1);
    pthread_sigmask(SIG_SETMASK, &mask_before, NULL);
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &actions_before[number]);
    settings_before = settings();
    inherited_before = inherited_descriptors();
    for (int warm = 0; warm < 2; warm++)
        stay_run(&(struct job){.inspect = assert_process_is_untouched});
    assert_process_is_untouched();
}
END_TEST

START_TEST(a_child_of_the_application_is_left_for_it_to_reap)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(42);
    stay_run(&(struct job){0});
    int status = 0;
    ck_assert_int_eq(waitpid(-1, &status, 0), child);
    ck_assert_int_eq(status, W_EXITCODE(42, 0));
    ck_assert_int_eq(waitpid(-1, &status, WNOHANG), -1);
}
END_TEST

static atomic_bool enough;

static void *run_until_enough(void *context)
{
    struct job *job = context;
    while (!enough && !*job->failure)
        job_run(job);
    return NULL;
}

START_TEST(a_child_forked_at_any_moment_runs_a_job_of_its_own)
{
    struct job jobs[2] = {0};
    pthread_t threads[2];
    stay_run(&jobs[0]);
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_until_enough, &jobs[i]), 0);
    for (unsigned round = 0; round < 100; round++) {
        usleep(round * 20);
        const pid_t child = fork();
        if (child == 0) {
            struct job own = {0};
            job_run(&own);
            _exit(*own.failure ? (fputs(own.failure, stderr), 1) : 0);
        }
        int status = -1;
        ck_assert_int_eq(waitpid(child, &status, 0), child);
        ck_assert_int_eq(status, 0);
    }
    enough = true;
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_str_eq(jobs[i].failure, "");
    }
}
END_TEST

START_TEST(a_plugin_that_links_kiln_is_loaded_and_closed_again_and_again)
{
    const struct test_run run =
        RUN(test_build_path("tests/guest/loader"), test_build_path("tests/guest/.libs/plugin.so"));
    ck_assert_msg(run.status == 0, "status %d: %s", run.status, run.err);
    ck_assert_int_eq(rig_compiler_runs(), 1);
}
END_TEST

/* The constructor compiles. The destructor loads that build from the disk, or compiles too. */
START_TEST(a_plugins_constructor_and_destructor_may_run_a_whole_job)
{
    setenv(JOB_IN_HOOKS, "not run", 1);
    void *plugin = dlopen(test_build_path("tests/guest/.libs/plugin.so"), RTLD_NOW);
    ck_assert_ptr_nonnull(plugin);
    ck_assert_str_eq(getenv(JOB_IN_HOOKS), "");
    if (_i)
        stay_empty_cache();
    setenv(JOB_IN_HOOKS, "not run", 1);
    ck_assert_int_eq(dlclose(plugin), 0);
    ck_assert_str_eq(getenv(JOB_IN_HOOKS), "");
    ck_assert_int_eq(rig_compiler_runs(), 1 + _i);
}
END_TEST

/* This program links libtcc, and exports all of its names. Kiln resets its own copy's variables. */
START_TEST(the_applications_libtcc_keeps_its_state_through_a_job)
{
    TCCState *state = tcc_new();
    tcc_set_options(state, "-nostdinc -nostdlib");
    tcc_set_output_type(state, TCC_OUTPUT_OBJ);
    tcc_define_symbol(state, "OFFSET", "1000");
    ck_assert_int_eq(tcc_compile_string(state, "int before = OFFSET;"), 0);
    stay_run(&(struct job){0});
    ck_assert_int_eq(tcc_compile_string(state, "int after = OFFSET + 1;"), 0);
    ck_assert_int_eq(tcc_output_file(state, "own.o"), 0);
    tcc_delete(state);
    const char *contents = RUN("objdump", "-s", "own.o").out;
    ASSERT_CONTAINS(contents, "e8030000 e9030000");
    stay_run(&(struct job){0});
}
END_TEST

TEST_GROUP(manners)
{
    tcase_add_checked_fixture(group, stay_prepare, NULL);
    tcase_add_loop_test(group, a_small_stack_is_enough_for_every_call, 0, 2);
    tcase_add_loop_test(group, signals_interrupt_nothing_and_reach_only_the_applications_threads, 0,
                        2);
    tcase_add_test(group, no_page_is_writable_and_executable_and_no_setting_or_descriptor_escapes);
    tcase_add_test(group, a_child_of_the_application_is_left_for_it_to_reap);
    tcase_add_test(group, a_plugin_that_links_kiln_is_loaded_and_closed_again_and_again);
    tcase_add_loop_test(group, a_plugins_constructor_and_destructor_may_run_a_whole_job, 0, 2);
    tcase_add_test(group, the_applications_libtcc_keeps_its_state_through_a_job);
    if (TEST_IS_SANITIZED)
        test_skip("a_child_forked_at_any_moment", "a sanitizer's own locks do not survive that");
    else
        tcase_add_test(group, a_child_forked_at_any_moment_runs_a_job_of_its_own);
}
