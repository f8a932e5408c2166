/* The checking device as a device. */
#include "tests/check/site.h"

#include <pthread.h>

#define ONE_BLOCK kiln_grid_blocks(1)

static const char fill[] = "KILN_KERNEL(k, KILN_OUT(int32_t, y), KILN_VAL(int, n))\n"
                           "{ KILN_FOR(i, n) y[i] = 7; }";

START_TEST(it_needs_no_compiler)
{
    site_open("cpu", OPTIONS("cc=./none"));
    OK(KILN_LAUNCH(one, site_kernel(fill), kiln_grid_auto(), site_allocate(), COUNT + 1));
    FINDS(kiln_stream_sync(one), "in `y[256]`", "k.c:2: { KILN_FOR");
    ASSERT_CONTAINS(kiln_last_findings(), "\"variable\":\"y\",\"index\":[256],");
    FAILS(kiln_device_set(device, "check=off"), KILN_ERR_INVALID, "check");
    ck_assert_str_eq(kiln_last_findings(), "[]");
    ck_assert_int_eq(rig_warnings, 0);
    site_close();
}
END_TEST

static const char copier[] = "KILN_KERNEL(k, KILN_IN(int, x), KILN_OUT(int, y), KILN_VAL(int, n))\n"
                             "{ KILN_FOR(i, n) y[i] = x[i]; }";

START_TEST(code_for_one_compiler_runs_unseen_with_a_warning)
{
    int32_t values[COUNT];
    site_open("cpu", NULL);
    kiln_kernel *kernel = site_kernel(
        "KILN_KERNEL(k, KILN_OUT(int, y)) { __asm__(\"\"); KILN_FOR(i, 256) y[i] = 7; }");
    int32_t *memory = site_allocate(), *copy = site_allocate();
    for (int round = 0; round < 2; round++)
        OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), memory));
    OK(KILN_LAUNCH(one, site_kernel(copier), ONE_BLOCK, memory, copy, COUNT));
    site_fetch(values, copy);
    ck_assert_int_eq(values[COUNT - 1], 7);
    ck_assert_int_eq(rig_warnings, 1);
    ASSERT_CONTAINS(rig_last_warning, "check=on cannot see what kernel `k` does");
    site_close();
}
END_TEST

START_TEST(a_marked_part_of_an_allocation_is_a_buffer_of_its_own)
{
    site_open("cpu", OPTIONS("rtc=tcc"));
    kiln_kernel *kernel = site_kernel(copier);
    int32_t *pool = site_iota(), *y = site_allocate();
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, pool, y, COUNT)); /* it is queued before the marks */
    OK(kiln_mark_buffer(device, pool, 64));
    OK(kiln_mark_buffer(device, pool + 16, 64));
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, y, pool, 16));
    OK(kiln_stream_sync(one));
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, pool + 16, y, 1));
    FINDS(kiln_stream_sync(one), "uninitialised read", "in `x[0]`");
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, y, pool, 17));
    FINDS(kiln_stream_sync(one),
          "out of bounds: 4 bytes at offset 64 of a piece of allocation 1 (64 bytes), in `y[16]`");
    OK(kiln_mark_buffer(device, pool, 68));
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, y, pool, 17));
    FAILS(kiln_mark_buffer(device, pool, BYTES + 1), KILN_ERR_INVALID, "kiln_mark_buffer");
    site_close();
}
END_TEST

/* It holds a lock, and its loop would have no end. */
START_TEST(a_thread_that_stops_holds_up_no_other)
{
    site_open("cpu", OPTIONS("rtc=tcc"));
    OK(KILN_LAUNCH(one,
                   site_kernel("KILN_KERNEL(k, KILN_INOUT(int, y)) {\n"
                               "    while (kiln_atomic_cas(y, 0, 1) != 0);\n"
                               "    for (int i = 1; y[i] != -5; i++);\n"
                               "    kiln_barrier(); }"),
                   kiln_grid_blocks(2), site_iota()));
    FINDS(kiln_stream_sync(one), "in `y[256]`");
    ck_assert_ptr_null(strstr(kiln_last_error(), "barrier"));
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
                                 checks ? "rtc=auto" : "rtc=native"));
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
    static const char *const settings[] = {"rtc=off", "bake=off", "rtc=tcc", "rtc=auto"};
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
    tcase_add_test(group, it_needs_no_compiler);
    tcase_add_test(group, code_for_one_compiler_runs_unseen_with_a_warning);
    tcase_add_test(group, a_marked_part_of_an_allocation_is_a_buffer_of_its_own);
    tcase_add_test(group, a_thread_that_stops_holds_up_no_other);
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
