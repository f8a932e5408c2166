/* When native builds start, take over and are dropped. */
#include "tests/support/rig.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#define PARAM "KILN_PARAMS(KILN_SCALAR(int, p, 0))\n"

/* Each block waits for out[1], and writes its tier to out[2 + its id]. */
static const char gated[] = PARAM "KILN_KERNEL(k, KILN_OUT(int64_t, out)) {\n"
                                  "    while (!((volatile int64_t *)out)[1]) {}\n"
                                  "    out[2 + kiln_block_id()] = KILN_ON_NATIVE;\n"
                                  "}\n";

#define HANG "sleep 1000"

static void set_gate(const struct rig *rig, int64_t open)
{
    __atomic_store_n(&rig->out[1], open, __ATOMIC_SEQ_CST);
}

/* Keeps a launch running for at least that long. */
static void run_for(const struct rig *rig, kiln_kernel *kernel, unsigned milliseconds)
{
    set_gate(rig, 0);
    OK(KILN_LAUNCH(rig->stream, kernel, kiln_grid_blocks(1), rig->out));
    usleep(milliseconds * 1000);
    set_gate(rig, 1);
    OK(kiln_stream_sync(rig->stream));
}

static pid_t first_compiler(void)
{
    AWAIT(rig_compiler_runs() > 0);
    return (pid_t)strtol(test_read("runs", NULL), NULL, 10);
}

START_TEST(a_running_launch_switches_to_native_from_the_next_block)
{
    struct rig rig = rig_open(OPTIONS("threads=1"));
    kiln_kernel *kernel = rig_kernel(&rig, gated, 0);
    ck_assert_int_eq(kiln_kernel_tier(kernel), KILN_TIER_TCC);
    OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(60), rig.out));
    AWAIT(kiln_kernel_tier(kernel) == KILN_TIER_NATIVE);
    set_gate(&rig, 1);
    OK(kiln_stream_sync(rig.stream));
    for (int block = 0; block < 60; block++)
        ck_assert_int_eq(rig.out[2 + block], block > 0);
    ck_assert_int_eq(rig_stat(&rig, "compiles.native"), 1);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

START_TEST(a_core_that_was_left_to_the_compiler_comes_back)
{
    struct rig rig = rig_open(OPTIONS("threads=2", rig_write_compiler("sleep 0.5")));
    kiln_kernel *kernel = rig_kernel(&rig, gated, 0);
    OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), rig.out));
    usleep(250000);
    struct rig second = rig;
    second.out = rig.out + 8;
    OK(kiln_stream_create(rig.device, &second.stream));
    kiln_kernel *other = rig_kernel(&rig, KERNEL_OF("7"), -1);
    ck_assert_int_eq(rig_run(&second, other), 7);
    set_gate(&rig, 1);
    kiln_stream_destroy(second.stream);
    kiln_kernel_destroy(other);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

START_TEST(short_launches_add_up_to_a_build_even_through_passing_handles)
{
    struct rig rig = rig_open(NULL);
    for (int64_t native = 0; !native;) {
        kiln_kernel *kernel = rig_kernel(
            &rig, PARAM KERNEL_OF("KILN_ON_NATIVE; for (volatile int i = 0; i < 9999; i++) {}"), 7);
        native = rig_run(&rig, kernel);
        kiln_kernel_destroy(kernel);
    }
    ck_assert_int_eq(rig_stat(&rig, "compiles.tcc"), 1);
    ck_assert_int_eq(rig_stat(&rig, "compiles.native"), 1);
    rig_close(&rig);
}
END_TEST

START_TEST(nothing_is_built_for_a_kernel_that_has_not_run_or_under_rtc_tcc)
{
    struct rig rig = rig_open(OPTIONS(rig_write_compiler("")));
    kiln_kernel *idle = rig_kernel(&rig, gated, 0);
    OK(kiln_device_set(rig.device, "rtc=tcc"));
    kiln_kernel *busy = rig_kernel(&rig, gated, 1);
    run_for(&rig, busy, 100);
    OK(kiln_kernel_wait(busy));
    ck_assert_int_eq(rig_stat(&rig, "builds.started"), 0);
    ck_assert_int_eq(rig_compiler_runs(), 0);
    kiln_kernel_destroy(idle);
    kiln_kernel_destroy(busy);
    rig_close(&rig);
}
END_TEST

/* Each launch is long enough for a build. The time that earns one doubles from 5 ms with each that
 * is wasted, so a ninth would need a launch of over a second. */
START_TEST(a_parameter_that_changes_at_every_launch_causes_no_storm)
{
    enum { LAUNCHES = 150 };
    struct rig rig = rig_open(OPTIONS(rig_write_compiler("exit 1"), "log=off"));
    kiln_kernel *kept[LAUNCHES] = {NULL};
    for (int p = 0; p < LAUNCHES; p++) {
        kiln_kernel *kernel = rig_kernel(&rig, gated, p);
        run_for(&rig, kernel, 12);
        if (_i)
            kept[p] = kernel;
        else
            kiln_kernel_destroy(kernel);
    }
    ck_assert_int_ge(rig_stat(&rig, "builds.started"), 1);
    ck_assert_int_le(rig_stat(&rig, "builds.started"), 8);
    for (int p = 0; p < LAUNCHES; p++)
        kiln_kernel_destroy(kept[p]);
    rig_close(&rig);
}
END_TEST

START_TEST(background_builds_are_limited_and_a_waiter_goes_past_them)
{
    enum { KERNELS = 6, MOST_IN_BACKGROUND = 4 };
    struct rig rig = rig_open(OPTIONS(rig_write_compiler("[ -e go ] || " HANG)));
    kiln_kernel *kernels[KERNELS];
    for (int i = 0; i < KERNELS; i++) {
        kernels[i] = rig_kernel(&rig, test_format("%s/* %d */", gated, i), 0);
        run_for(&rig, kernels[i], 40);
    }
    first_compiler();
    usleep(200000);
    ck_assert_int_le(rig_compiler_runs(), MOST_IN_BACKGROUND);
    test_write("go", "");
    kiln_kernel *urgent = rig_kernel(&rig, KERNEL_OF("KILN_ON_NATIVE"), -1);
    OK(kiln_kernel_wait(urgent));
    ck_assert_int_eq(rig_run(&rig, urgent), 1);
    kiln_kernel_destroy(urgent);
    for (int i = 0; i < KERNELS; i++)
        kiln_kernel_destroy(kernels[i]);
    rig_close(&rig);
}
END_TEST

START_TEST(a_build_that_nobody_wants_is_dropped_and_can_be_made_later)
{
    struct rig rig = rig_open(OPTIONS(rig_write_compiler("[ -e go ] || { : >hung; " HANG "; }")));
    kiln_kernel *kernel = rig_kernel(&rig, gated, 0);
    while (access("hung", F_OK) != 0)
        run_for(&rig, kernel, 10);
    kiln_kernel_destroy(kernel);
    AWAIT(rig_stat(&rig, "builds.dropped") == 1);
    ck_assert(kill(first_compiler(), 0) != 0 && errno == ESRCH);
    test_write("go", "");
    kernel = rig_kernel(&rig, gated, 0);
    OK(kiln_kernel_wait(kernel));
    ck_assert_int_eq(rig_warnings, 0);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

START_TEST(closing_the_device_ends_even_a_compiler_that_ignores_sigterm)
{
    struct rig rig = rig_open(OPTIONS(rig_write_compiler("trap '' TERM; : >hung; " HANG)));
    kiln_kernel *kernel = rig_kernel(&rig, gated, 0);
    while (access("hung", F_OK) != 0)
        run_for(&rig, kernel, 10);
    rig_close(&rig);
    ck_assert(kill(first_compiler(), 0) != 0 && errno == ESRCH);
    kiln_kernel_destroy(kernel);
}
END_TEST

START_TEST(the_memory_cache_keeps_to_its_limit_and_evicted_kernels_still_run)
{
    struct rig rig = rig_open(OPTIONS("memory_cache_size=200K", "rtc=tcc"));
    const char *source = PARAM KERNEL_OF("KILN_PARAM(p)");
    kiln_kernel *first = rig_kernel(&rig, source, 0);
    for (int p = 1; p <= 200; p++) {
        kiln_kernel *kernel = rig_kernel(&rig, source, p);
        ck_assert_int_eq(rig_run(&rig, kernel), p);
        kiln_kernel_destroy(kernel);
        ck_assert_int_le(rig_stat(&rig, "cache.memory.bytes"), 204800);
    }
    ck_assert_int_eq(rig_run(&rig, first), 0);
    kiln_kernel_destroy(rig_kernel(&rig, source, 200));
    ck_assert_int_eq(rig_stat(&rig, "compiles.tcc"), 201);
    kiln_kernel_destroy(rig_kernel(&rig, source, 1));
    ck_assert_int_eq(rig_stat(&rig, "compiles.tcc"), 202);
    kiln_kernel_destroy(first);
    rig_close(&rig);
}
END_TEST

TEST_GROUP(builds)
{
    tcase_add_test(group, a_running_launch_switches_to_native_from_the_next_block);
    tcase_add_test(group, a_core_that_was_left_to_the_compiler_comes_back);
    tcase_add_test(group, short_launches_add_up_to_a_build_even_through_passing_handles);
    tcase_add_test(group, nothing_is_built_for_a_kernel_that_has_not_run_or_under_rtc_tcc);
    tcase_add_loop_test(group, a_parameter_that_changes_at_every_launch_causes_no_storm, 0, 2);
    tcase_add_test(group, background_builds_are_limited_and_a_waiter_goes_past_them);
    tcase_add_test(group, a_build_that_nobody_wants_is_dropped_and_can_be_made_later);
    tcase_add_test(group, closing_the_device_ends_even_a_compiler_that_ignores_sigterm);
    tcase_add_test(group, the_memory_cache_keeps_to_its_limit_and_evicted_kernels_still_run);
}
