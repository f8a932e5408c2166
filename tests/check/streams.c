/* Races between streams, and the ways to order them. */
#include "tests/check/site.h"

#define ONE_BLOCK kiln_grid_blocks(1)

static const char add[] = "KILN_KERNEL(k, KILN_INOUT(int32_t, y), KILN_VAL(int, n))\n"
                          "{ KILN_FOR(i, n) y[i] += KILN_CONSTANT(int32_t)[1]; }";

/* Each of these makes `two` come after `one`. */

static void by_event(void)
{
    OK(kiln_stream_wait(two, (kiln_event *[]){site_record(one)}, 1));
}

static void by_chain_of_events(void)
{
    kiln_stream *between = NULL;
    OK(kiln_stream_create(device, &between));
    OK(kiln_stream_wait(between, (kiln_event *[]){site_record(one)}, 1));
    OK(kiln_stream_wait(two, (kiln_event *[]){site_record(between)}, 1));
    kiln_stream_destroy(between);
}

static void by_stream_sync(void)
{
    OK(kiln_stream_sync(one));
}

static void by_device_sync(void)
{
    OK(kiln_device_sync(device));
}

static void by_event_sync(void)
{
    OK(kiln_event_sync(site_record(one)));
}

static void by_polling(void)
{
    kiln_event *event = site_record(one);
    for (bool done = false; !done;)
        OK(kiln_event_query(event, &done));
}

START_TEST(a_copy_races_with_a_kernel_unless_something_orders_them)
{
    static void (*const orders[])(void) = {by_event,       by_chain_of_events, by_stream_sync,
                                           by_device_sync, by_event_sync,      by_polling};
    static const int32_t values[COUNT];
    site_open("cpu", NULL);
    kiln_kernel *kernel = site_kernel(add);
    int32_t *y = site_allocate();
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        OK(kiln_copy_to_device(one, y, values, BYTES));
        orders[i]();
        OK(KILN_LAUNCH(two, kernel, ONE_BLOCK, y, COUNT));
        OK(kiln_stream_sync(two));
    }
    kiln_event *too_early = site_record(one);
    OK(kiln_copy_to_device(one, y + 5, values, 8));
    OK(kiln_stream_wait(two, &too_early, 1));
    OK(KILN_LAUNCH(two, kernel, ONE_BLOCK, y, COUNT));
    FINDS(kiln_stream_sync(two),
          "race between streams: 4 bytes at offset 20 of allocation 1 (1024 bytes), in `y[5]`\n"
          "  written by kiln_copy_to_device on stream 1\n"
          "  read by kernel `k` on stream 2, block 0, thread 5\n    k.c:2: ");
    site_close();
}
END_TEST

START_TEST(streams_may_share_a_buffer_by_halves)
{
    site_open("cpu", NULL);
    kiln_kernel *kernel = site_kernel(add);
    int32_t *y = site_iota();
    for (int overlap = 0; overlap < 2; overlap++) {
        OK(kiln_device_sync(device));
        OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(3), y, 101 + overlap));
        OK(KILN_LAUNCH(two, kernel, kiln_grid_blocks(3), y + 101, COUNT - 101));
    }
    FINDS(kiln_device_sync(device), "race between streams: 4 bytes at offset 404",
          "kernel `k` on stream 1, block 2", "kernel `k` on stream 2, block 0");
    site_close();
}
END_TEST

START_TEST(a_constant_write_races_with_a_kernel_that_reads_those_bytes)
{
    const int32_t value = 1;
    site_open("cpu", NULL);
    kiln_kernel *kernel = site_kernel(add);
    int32_t *y = site_iota();
    for (size_t offset = 0; offset <= sizeof value; offset += sizeof value) {
        OK(kiln_device_sync(device));
        OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, y, COUNT));
        OK(kiln_write_constant(two, offset, &value, sizeof value));
    }
    FINDS(kiln_device_sync(device), "race between streams: 4 bytes at offset 4 of constant memory",
          "read by kernel `k` on stream 1", "written by kiln_write_constant on stream 2");
    site_close();
}
END_TEST

START_TEST(a_race_is_found_though_the_first_op_has_long_run)
{
    site_open("cpu", NULL);
    int32_t *memory = site_allocate(), *other = site_allocate();
    OK(kiln_zero(one, memory, BYTES));
    for (int i = 0; i < 10000; i++)
        OK(kiln_zero(two, other, BYTES));
    OK(kiln_stream_sync(two));
    OK(kiln_copy_on_device(two, other, memory, BYTES));
    FINDS(kiln_stream_sync(two), "written by kiln_zero on stream 1",
          "read by kiln_copy_on_device on stream 2");
    site_close();
}
END_TEST

START_TEST(findings_are_folded_and_travel_like_errors)
{
    site_open("cpu", NULL);
    int32_t *memory = site_allocate();
    OK(kiln_zero(one, memory, BYTES));
    for (int i = 0; i < 3; i++)
        OK(kiln_zero(two, memory, BYTES));
    kiln_event *event = site_record(two);
    OK(kiln_stream_sync(one));
    OK(kiln_stream_wait(one, &event, 1));
    FINDS(kiln_event_sync(event), "and 2 more like it");
    FINDS(kiln_stream_sync(one), "and 2 more like it");
    kiln_stream_destroy(two);
    two = NULL;
    FINDS(kiln_device_sync(device), "and 2 more like it");
    ck_assert_ptr_null(strstr(kiln_last_error() + 1, "race between streams"));
    site_close();
}
END_TEST

TEST_GROUP(streams)
{
    tcase_add_test(group, a_copy_races_with_a_kernel_unless_something_orders_them);
    tcase_add_test(group, streams_may_share_a_buffer_by_halves);
    tcase_add_test(group, a_constant_write_races_with_a_kernel_that_reads_those_bytes);
    tcase_add_test(group, a_race_is_found_though_the_first_op_has_long_run);
    tcase_add_test(group, findings_are_folded_and_travel_like_errors);
}
