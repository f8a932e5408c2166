/* The checking device as a device. */
#include "tests/check/site.h"

#include <pthread.h>

#define ONE_BLOCK kiln_grid_blocks(1)

static const char fill[] = "KILN_KERNEL(k, KILN_OUT(int32_t, y), KILN_VAL(int, n))\n"
                           "{ KILN_FOR(i, n) y[i] = 7; }";

START_TEST(without_a_compiler_it_says_which_checks_are_left)
{
    int32_t values[COUNT];
    site_open("cpu", OPTIONS("cc=./none"));
    ck_assert_int_eq(rig_warnings, 1);
    ASSERT_CONTAINS(rig_last_warning, "check=on cannot see what kernels do");
    ASSERT_CONTAINS(rig_last_warning, "no native compiler");
    int32_t *memory = site_allocate();
    OK(KILN_LAUNCH(one, site_kernel(fill), kiln_grid_auto(), memory, COUNT));
    site_fetch(values, memory);
    ck_assert_int_eq(values[COUNT - 1], 7);
    OK(kiln_zero(one, memory, BYTES));
    OK(kiln_zero(two, memory, BYTES));
    FINDS(kiln_device_sync(device), "race between streams");
    site_close();
}
END_TEST

START_TEST(a_gpu_is_refused)
{
    FAILS(kiln_device_open("cuda", OPTIONS("check=on"), &device), KILN_ERR_UNAVAILABLE,
          "compute-sanitizer");
}
END_TEST

/* The last two rounds find their builds on disk. */
START_TEST(checked_and_plain_builds_do_not_mix_in_the_cache)
{
    for (int round = 0; round < 4; round++) {
        const bool checks = round % 2;
        int64_t compiles = -1;
        site_open("cpu", OPTIONS(checks ? "check=on" : "check=off", "cache_dir=cache",
                                 checks ? "rtc=tcc" : "rtc=native"));
        OK(KILN_LAUNCH(one, site_kernel(fill), ONE_BLOCK, site_allocate(), COUNT + checks));
        if (checks)
            FINDS(kiln_stream_sync(one), "out of bounds", "k.c:2: { KILN_FOR");
        OK(kiln_device_stat(device, "compiles.native", &compiles));
        ck_assert_int_eq(compiles, round < 2);
        site_close();
    }
}
END_TEST

START_TEST(kernels_are_checked_under_every_setting)
{
    static const char *const settings[] = {"rtc=off", "bake=off", "rtc=auto"};
    site_open(_i ? "host" : "cpu", OPTIONS("trace=trace.json"));
    kiln_kernel *kernel = site_kernel(fill);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        OK(kiln_device_set(device, settings[i]));
        OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, site_allocate(), COUNT + 1));
        FINDS(kiln_stream_sync(one), "in `y[256]`");
    }
    site_close();
    ASSERT_CONTAINS(test_read("trace.json", NULL), "\"name\":\"k\"");
}
END_TEST

START_TEST(on_host_kernels_take_any_memory_that_is_there)
{
    int32_t values[COUNT] = {0};
    site_open("host", NULL);
    kiln_kernel *kernel = site_kernel(fill);
    OK(KILN_LAUNCH(one, kernel, kiln_grid_auto(), values, COUNT));
    ck_assert_int_eq(values[COUNT - 1], 7);
    OK(KILN_LAUNCH(two, kernel, kiln_grid_auto(), values, COUNT));
    OK(kiln_device_sync(device));
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, NULL, COUNT));
    FINDS(kiln_stream_sync(one), "bad pointer: 4 bytes at address 0x0");
    site_close();
}
END_TEST

START_TEST(a_raised_error_comes_back_alone_or_with_findings)
{
    int64_t raised[4];
    site_open("cpu", NULL);
    kiln_kernel *kernel = site_kernel(
        "KILN_KERNEL(k, KILN_OUT(int32_t, y)) { KILN_ONCE { kiln_raise(4, 3, 2, 1); *y = 0; } }");
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, site_allocate()));
    FAILS(kiln_stream_sync(one), KILN_ERR_KERNEL, "raised error 4");
    OK(kiln_last_raise(raised));
    ck_assert_int_eq(raised[1], 3);
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, NULL));
    FINDS(kiln_stream_sync(one), "the pointer is null", "raised error 4");
    site_close();
}
END_TEST

START_TEST(a_block_that_is_broken_off_causes_no_further_findings)
{
    site_open("cpu", NULL);
    kiln_kernel *shift = site_kernel("KILN_KERNEL(k, KILN_IN(int32_t, x), KILN_OUT(int32_t, y),\n"
                                     "            KILN_VAL(int, by))\n"
                                     "{ KILN_FOR(i, 256) y[i] = x[i - by]; }");
    int32_t *between = site_allocate();
    OK(KILN_LAUNCH(one, shift, ONE_BLOCK, site_iota(), between, 1));
    OK(KILN_LAUNCH(one, shift, ONE_BLOCK, between, site_allocate(), 0));
    FINDS(kiln_stream_sync(one), "in `x[-1]`");
    ck_assert_ptr_null(strstr(kiln_last_error(), "uninitialised"));
    site_close();
}
END_TEST

START_TEST(memory_limit_holds_and_freed_memory_makes_room)
{
    void *first = NULL, *second = NULL;
    site_open("cpu", OPTIONS("memory_limit=1M"));
    for (int round = 0; round < 100; round++) {
        OK(kiln_malloc(device, MIB, &first));
        OK(kiln_zero(one, first, MIB));
        FAILS(kiln_malloc(device, 1, &second), KILN_ERR_NO_MEMORY, "memory_limit");
        OK(kiln_free(device, first));
    }
    site_close();
}
END_TEST

static void *work_alone(void *kernel)
{
    int32_t values[COUNT] = {0};
    kiln_stream *stream = NULL;
    for (int round = 0; round < 200; round++) {
        void *memory = NULL;
        OK(kiln_stream_create(device, &stream));
        OK(kiln_malloc(device, BYTES, &memory));
        values[0] = values[COUNT - 1] = round;
        OK(kiln_copy_to_device(stream, memory, values, BYTES));
        OK(KILN_LAUNCH(stream, kernel, ONE_BLOCK, memory, 1));
        OK(kiln_copy_to_host(stream, values, memory, BYTES));
        OK(kiln_free(device, memory));
        OK(kiln_stream_sync(stream));
        ck_assert(values[0] == 7 && values[COUNT - 1] == round);
        kiln_stream_destroy(stream);
    }
    return NULL;
}

START_TEST(threads_share_a_device)
{
    pthread_t threads[4];
    site_open("cpu", NULL);
    kiln_kernel *kernel = site_kernel(fill);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work_alone, kernel), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    site_close();
}
END_TEST

START_TEST(the_command_checks_a_run)
{
    const char *kiln = test_build_path("kiln");
    test_write("k.c", fill);
    struct test_run run =
        RUN(kiln, "run", "k.c", "k", "y=zeros:2", "n=2", "--print", "y", "--check");
    ck_assert_str_eq(run.out, "7 7\n");
    ck_assert_ptr_null(strstr(run.err, "warning"));
    run = RUN(kiln, "run", "k.c", "k", "y=zeros:2", "n=3", "--print", "y", "--check");
    ck_assert_int_eq(run.status, 1);
    ASSERT_CONTAINS(run.err, "in `y[2]`");
    run = RUN(kiln, "run", "k.c", "k", "y=zeros:2", "n=2", "--check", "--verify");
    ck_assert_int_eq(run.status, 2);
}
END_TEST

TEST_GROUP(device)
{
    tcase_add_test(group, without_a_compiler_it_says_which_checks_are_left);
    tcase_add_test(group, a_gpu_is_refused);
    tcase_add_test(group, checked_and_plain_builds_do_not_mix_in_the_cache);
    tcase_add_loop_test(group, kernels_are_checked_under_every_setting, 0, 2);
    tcase_add_test(group, on_host_kernels_take_any_memory_that_is_there);
    tcase_add_test(group, a_raised_error_comes_back_alone_or_with_findings);
    tcase_add_test(group, a_block_that_is_broken_off_causes_no_further_findings);
    tcase_add_test(group, memory_limit_holds_and_freed_memory_makes_room);
    tcase_add_test(group, threads_share_a_device);
    tcase_add_test(group, the_command_checks_a_run);
}
