/* Stopping kernels that do not end. */
#include "tests/support/rig.h"

#include <pthread.h>

#define ENDLESS                                                                                    \
    "KILN_KERNEL(k, KILN_OUT(int64_t, out)) {\n"                                                   \
    "    while (!((volatile int64_t *)out)[1]) ((volatile int64_t *)out)[2] = 1;\n"                \
    "    *out = 7;\n"                                                                              \
    "}\n"

static const char *const tiers[] = {"rtc=tcc", "rtc=native", "rtc=auto"};

static kiln_kernel *launch_endless(const struct rig *rig)
{
    kiln_kernel *kernel = rig_kernel(rig, ENDLESS, -1);
    rig->out[0] = rig->out[1] = rig->out[2] = 0;
    for (int i = 0; i < 3; i++)
        OK(KILN_LAUNCH(rig->stream, kernel, kiln_grid_blocks(100000), rig->out));
    return kernel;
}

static void check_that_it_stopped(struct rig *rig, kiln_kernel *kernel)
{
    ck_assert_int_eq(rig->out[0], 0);
    rig->out[1] = 1;
    ck_assert_int_eq(rig_run(rig, kernel), 7);
    kiln_kernel_destroy(kernel);
    rig_close(rig);
}

static void *sync_and_see_the_stop(void *stream)
{
    FAILS(kiln_stream_sync(stream), KILN_ERR_KERNEL, "it was stopped");
    return NULL;
}

START_TEST(a_stop_ends_the_blocks_of_workers_and_of_waiters)
{
    struct rig rig = rig_open(OPTIONS(tiers[_i], "threads=3"));
    kiln_kernel *kernel = launch_endless(&rig);
    pthread_t waiter = 0;
    ck_assert_int_eq(pthread_create(&waiter, NULL, sync_and_see_the_stop, rig.stream), 0);
    AWAIT(((volatile int64_t *)rig.out)[2]);
    AWAIT(kiln_stream_stop(rig.stream) == KILN_OK);
    pthread_join(waiter, NULL);
    check_that_it_stopped(&rig, kernel);
}
END_TEST

static bool gives_up_the_third_time(void *calls)
{
    return ++*(int *)calls == 3;
}

START_TEST(a_waiter_polls_until_it_gives_up)
{
    struct rig rig = rig_open(OPTIONS(tiers[_i], "threads=1"));
    int calls = 0;
    kiln_set_poll(gives_up_the_third_time, &calls);
    kiln_kernel *kernel = launch_endless(&rig);
    FAILS(kiln_stream_sync(rig.stream), KILN_ERR_TIMEOUT, "given up");
    ck_assert_int_eq(calls, 3);
    kiln_set_poll(NULL, NULL);
    AWAIT(kiln_stream_stop(rig.stream) == KILN_OK);
    sync_and_see_the_stop(rig.stream);
    check_that_it_stopped(&rig, kernel);
}
END_TEST

START_TEST(the_checking_device_says_that_it_cannot_stop)
{
    struct rig rig = rig_open(OPTIONS("check=on"));
    FAILS(kiln_stream_stop(rig.stream), KILN_ERR_UNAVAILABLE, "check=on");
    rig_close(&rig);
}
END_TEST

TEST_GROUP(stop)
{
    tcase_add_test(group, the_checking_device_says_that_it_cannot_stop);
#ifdef __SANITIZE_THREAD__
    test_skip("stop", "ThreadSanitizer holds a signal back until the thread calls the C library");
#else
    tcase_add_loop_test(group, a_stop_ends_the_blocks_of_workers_and_of_waiters, 0, 3);
    tcase_add_loop_test(group, a_waiter_polls_until_it_gives_up, 0, 3);
#endif
}
