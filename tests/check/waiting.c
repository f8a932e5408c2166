/* Hosts that poll, and kernels that spin. */
#include "tests/check/site.h"

#define ONE_BLOCK kiln_grid_blocks(1)

enum { ARRIVED, OPEN };

/* What it keeps in shared memory must outlast other launches of the same build. */
static const char gated[] = "KILN_KERNEL(k, KILN_INOUT(int, gate), KILN_OUT(int32_t, y),\n"
                            "            KILN_VAL(int, value))\n"
                            "{ KILN_SHARED int kept;\n"
                            "  KILN_ONCE {\n"
                            "      kept = value;\n"
                            "      kiln_atomic_add(gate, 1);\n"
                            "      while (!kiln_atomic_or(gate + 1, 0));\n"
                            "      *y = kept; } }";

static atomic_int gates[3][2];

static kiln_kernel *open_with_gates(const char *source)
{
    memset(gates, 0, sizeof gates);
    site_open("cpu", NULL);
    OK(kiln_host_register(device, gates, sizeof gates));
    return site_kernel(source);
}

static int32_t first_of(const int32_t *memory, kiln_stream *stream)
{
    int32_t value = 0;
    OK(kiln_copy_to_host(stream, &value, memory, sizeof value));
    OK(kiln_stream_sync(stream));
    return value;
}

START_TEST(kernels_that_wait_for_the_host_hold_up_only_what_comes_after_them)
{
    kiln_kernel *kernel = open_with_gates(gated);
    int32_t *first = site_allocate(), *second = site_allocate(), *other = site_allocate();
    kiln_stream *three = NULL;
    OK(kiln_stream_create(device, &three));
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, (void *)gates[0], first, 10));
    OK(KILN_LAUNCH(two, kernel, ONE_BLOCK, (void *)gates[1], second, 20));
    kiln_event *behind = site_record(two);
    for (int i = 0; i < 5000; i++) /* more than a stream holds */
        OK(kiln_zero(three, other, 4));
    ck_assert_int_eq(first_of(other, three), 0);

    OK(kiln_stream_wait(three, &behind, 1));
    OK(kiln_copy_on_device(three, other, second, 4));
    gates[0][OPEN] = 1;
    ck_assert_int_eq(first_of(first, one), 10);
    gates[1][OPEN] = 1;
    ck_assert_int_eq(first_of(other, three), 20);
    kiln_stream_destroy(three);
    site_close();
}
END_TEST

START_TEST(a_race_with_a_kernel_that_was_overtaken_is_found)
{
    kiln_kernel *kernel = open_with_gates(gated);
    int32_t *memory = site_allocate(), *other = site_allocate();
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, (void *)gates[0], memory, 10));
    OK(kiln_zero(two, memory, 4));
    OK(kiln_stream_sync(two));
    OK(kiln_zero(two, other, 4));
    OK(kiln_stream_sync(two));
    gates[0][OPEN] = 1;
    FINDS(kiln_stream_sync(one), "race between streams", "kiln_zero on stream 2", "*y = kept;");
    site_close();
}
END_TEST

START_TEST(a_missing_sync_is_found_while_a_kernel_runs)
{
    int32_t source[COUNT] = {0}, result[COUNT] = {0};
    kiln_kernel *kernel = open_with_gates(gated);
    int32_t *memory = site_allocate();
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, (void *)gates[0], site_allocate(), 10));
    OK(kiln_event_sync(site_record(two)));
    OK(kiln_copy_to_device(two, memory, source, BYTES));
    source[0] = 1;
    OK(kiln_copy_to_host(two, result, memory, BYTES));
    ck_assert_int_eq(result[0], -1);
    FINDS(kiln_stream_sync(two), "missing sync: the host changed or freed the source");
    gates[0][OPEN] = 1;
    site_close();
}
END_TEST

START_TEST(a_kernel_may_wait_for_a_later_launch)
{
    site_open("cpu", NULL);
    kiln_kernel *kernel = site_kernel(gated);
    kiln_kernel *opener =
        site_kernel("KILN_KERNEL(k, KILN_INOUT(int, gate)) { kiln_atomic_or(gate + 1, 1); }");
    int32_t *memory = site_allocate();
    OK(kiln_zero(one, memory, BYTES));
    OK(kiln_stream_sync(one));
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, memory, memory + 2, 10));
    OK(KILN_LAUNCH(two, opener, ONE_BLOCK, memory));
    OK(kiln_device_sync(device));
    ck_assert_int_eq(first_of(memory + 2, one), 10);
    site_close();
}
END_TEST

/* If every round were put off as the first is, this would outlast the test's timeout. */
START_TEST(a_host_that_polls_and_a_kernel_that_waits_for_it_both_get_on)
{
    kiln_kernel *kernel = open_with_gates(gated);
    int32_t *memory = site_allocate();
    for (int round = 0; round < 100; round++) {
        gates[0][ARRIVED] = gates[0][OPEN] = 0;
        OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, (void *)gates[0], memory, round));
        AWAIT(gates[0][ARRIVED]);
        OK(kiln_device_set(device, "timeout=0.001"));
        FAILS(kiln_stream_sync(one), KILN_ERR_TIMEOUT, "kernel `k`");
        OK(kiln_device_set(device, "timeout=none"));
        gates[0][OPEN] = 1;
        ck_assert_int_eq(first_of(memory, one), round);
    }
    site_close();
}
END_TEST

START_TEST(a_query_comes_back_while_a_kernel_waits)
{
    kiln_kernel *kernel = open_with_gates(gated);
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, (void *)gates[0], site_allocate(), 10));
    kiln_event *behind = site_record(one);
    bool done = false;
    while (!gates[0][ARRIVED]) {
        OK(kiln_event_query(behind, &done));
        ck_assert(!done);
    }
    gates[0][OPEN] = 1;
    while (!done)
        OK(kiln_event_query(behind, &done));
    site_close();
}
END_TEST

START_TEST(a_block_that_may_wait_for_a_later_one_is_named)
{
    kiln_kernel *kernel = open_with_gates(
        "KILN_KERNEL(k, KILN_INOUT(int, gate)) { while (!kiln_atomic_or(gate + 1, 0)); }");
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(2), (void *)gates[0]));
    OK(kiln_event_sync(site_record(two)));
    AWAIT(rig_warnings > 0);
    gates[0][OPEN] = 1;
    site_close();
    ck_assert_int_eq(rig_warnings, 1);
    ASSERT_CONTAINS(rig_last_warning, "block 0 of kernel `k` seems to spin");
}
END_TEST

static const struct {
    const char *finding, *body;
} endless[] = {
    {"local `step` has no value",
     "int step; if (*y) step = 1; for (int i = 0; i < 8; i += step) {}"},
    {"race between threads", "KILN_SHARED unsigned end; if (kiln_thread_id() == 255) end = 4;"
                             "for (unsigned i = 0; i < end; i++) {}"},
    {"misplaced barrier", "for (int done = 0; !done; kiln_barrier()) KILN_ONCE done = 1;"},
    {"race between threads", "KILN_SHARED int flag; KILN_ONCE flag = 0; kiln_barrier();"
                             "if (kiln_thread_id() == 255) flag = 1; while (!flag) {}"},
    {"division by zero", "while (!kiln_atomic_or(y, 0 / x[0])) {}"},
};

START_TEST(a_loop_that_a_mistake_keeps_going_is_ended)
{
    site_open("cpu", OPTIONS("rtc=tcc"));
    kiln_kernel *kernel = site_kernel(test_format(
        "KILN_KERNEL(k, KILN_IN(int, x), KILN_INOUT(int, y)) { %s }", endless[_i].body));
    const int32_t *x = site_iota();
    OK(KILN_LAUNCH(one, kernel, kiln_grid_blocks(10000), x, site_iota()));
    FINDS(kiln_stream_sync(one), endless[_i].finding);
    site_close();
}
END_TEST

/* Until its compare-and-swap, the second thread's read looks like a race. */
START_TEST(a_long_loop_with_no_mistake_runs_to_its_end)
{
    site_open("cpu", OPTIONS("rtc=tcc"));
    kiln_kernel *kernel = site_kernel("KILN_KERNEL(k, KILN_INOUT(int, y))\n"
                                      "{ KILN_FOR_THREADS(t, 2) {\n"
                                      "    int old = t ? *y : 0, count = 0;\n"
                                      "    while (count < t * 9000000) count++;\n"
                                      "    kiln_atomic_cas(y, old, count + 1); } }");
    int32_t *memory = site_iota();
    OK(KILN_LAUNCH(one, kernel, ONE_BLOCK, memory));
    ck_assert_int_eq(first_of(memory, one), 9000001);
    site_close();
}
END_TEST

TEST_GROUP(waiting)
{
    tcase_add_loop_test(group, a_loop_that_a_mistake_keeps_going_is_ended, 0, COUNT_OF(endless));
    tcase_add_test(group, a_long_loop_with_no_mistake_runs_to_its_end);
    tcase_add_test(group, kernels_that_wait_for_the_host_hold_up_only_what_comes_after_them);
    tcase_add_test(group, a_race_with_a_kernel_that_was_overtaken_is_found);
    tcase_add_test(group, a_missing_sync_is_found_while_a_kernel_runs);
    tcase_add_test(group, a_kernel_may_wait_for_a_later_launch);
    tcase_add_test(group, a_host_that_polls_and_a_kernel_that_waits_for_it_both_get_on);
    tcase_add_test(group, a_block_that_may_wait_for_a_later_one_is_named);
    tcase_add_test(group, a_query_comes_back_while_a_kernel_waits);
}
