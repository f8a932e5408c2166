/* The order of streams, events and waits. */
#include "tests/conformance/harness.h"

TEST(a_stream_runs_in_order_and_empty_work_keeps_its_place, EVERYWHERE)
{
    int64_t *cell = new_cell();
    struct gate *gate = hold(stream);
    append(stream, cell, 1);
    OK(KILN_LAUNCH(stream, step_kernel(), kiln_grid_blocks(0), NULL, cell, 9, 9));
    OK(KILN_LAUNCH(stream, step_kernel(), kiln_grid_items(0), NULL, cell, 9, 9));
    OK(kiln_copy_on_device(stream, cell, cell, 0));
    OK(kiln_zero(stream, cell, 0));
    OK(kiln_stream_wait(stream, NULL, 0));
    kiln_event *behind = record(stream);
    append(stream, cell, 2);
    append(stream, cell, 3);
    ck_assert(is_done(behind) == !(backend->traits & ASYNCHRONOUS));
    release(gate);
    ck_assert_int_eq(read_cell(cell), 123);
    ck_assert(is_done(behind));
}

TEST(streams_run_concurrently, ASYNCHRONOUS)
{
    int64_t *cell = new_cell();
    kiln_stream *held = new_stream();
    struct gate *gate = hold(held);
    await_arrivals(gate, 1);
    append(held, cell, 2);
    append(stream, cell, 1);
    ck_assert_int_eq(read_cell(cell), 1);
    release(gate);
    OK(kiln_device_sync(device));
    ck_assert_int_eq(read_cell(cell), 12);
}

TEST(an_event_never_recorded_is_done, ONE_MODE)
{
    kiln_event *event = new_event();
    ck_assert(is_done(event));
    OK(kiln_event_sync(event));
    OK(kiln_stream_wait(stream, &event, 1));
    OK(kiln_event_sync(record(stream)));
}

TEST(a_wait_is_for_every_event_of_its_list, ASYNCHRONOUS)
{
    int64_t *cell = new_cell();
    struct gate *gates[3];
    kiln_event *events[3];
    for (int i = 0; i < 3; i++) {
        kiln_stream *other = new_stream();
        gates[i] = hold(other);
        append(other, cell, i);
        events[i] = record(other);
    }
    OK(kiln_stream_wait(stream, events, 3));
    append(stream, cell, 7);
    kiln_event *behind = record(stream);
    static const int order[] = {2, 0, 1};
    for (int i = 0; i < 3; i++) {
        ck_assert(!is_done(behind));
        release(gates[order[i]]);
        OK(kiln_event_sync(events[order[i]]));
    }
    ck_assert_int_eq(read_cell(cell), 2017);
}

TEST(a_wait_is_for_the_record_that_was_latest_when_it_was_queued, ASYNCHRONOUS)
{
    int64_t *cell = new_cell();
    kiln_stream *first = new_stream();
    kiln_stream *second = new_stream();
    struct gate *first_gate = hold(first);
    append(first, cell, 1);
    kiln_event *event = record(first);
    OK(kiln_stream_wait(stream, &event, 1));
    append(stream, cell, 2);
    kiln_event *behind = record(stream);

    /* A later record that is done does not free the wait, */
    OK(kiln_event_record(event, second));
    OK(kiln_event_sync(event));
    ck_assert(!is_done(behind));

    /* and one that is not done does not hold it. */
    struct gate *second_gate = hold(second);
    OK(kiln_event_record(event, second));
    release(first_gate);
    ck_assert_int_eq(read_cell(cell), 12);
    ck_assert(!is_done(event));
    release(second_gate);
}

TEST(an_event_sync_does_not_wait_for_later_work, ASYNCHRONOUS)
{
    struct gate *before = hold(stream);
    kiln_event *event = record(stream);
    OK(kiln_stream_wait(stream, &event, 1));
    struct gate *after = hold(stream);
    release(before);
    OK(kiln_event_sync(event));
    ck_assert(!is_done(record(stream)));
    release(after);
}

TEST(one_worker_is_enough_for_a_long_chain_of_waits, ON_CPU)
{
    reopen(OPTIONS("threads=1"));
    int64_t *cell = new_cell();
    struct gate *gate = hold(stream);
    kiln_event *event = record(stream);
    for (int i = 1; i <= 9000; i++) {
        kiln_stream *next = new_stream();
        OK(kiln_stream_wait(next, &event, 1));
        if (i % 1000 == 0)
            append(next, cell, i / 1000);
        OK(kiln_event_record(event, next));
    }
    release(gate);
    OK(kiln_event_sync(event));
    ck_assert_int_eq(read_cell(cell), 123456789);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

TEST(elapsed_time_is_that_between_the_records_running, ASYNCHRONOUS)
{
    const double before = seconds_now();
    kiln_event *start = record(stream);
    struct gate *gate = hold(stream);
    kiln_event *end = record(stream);
    await_arrivals(gate, 1);
    const double arrived = seconds_now();
    double seconds = 0;
    FAILS(kiln_event_elapsed(start, end, &seconds), KILN_ERR_INVALID, "not done");
    FAILS(kiln_event_elapsed(new_event(), start, &seconds), KILN_ERR_INVALID, "never recorded");
    const double held = seconds_now() - arrived;
    release(gate);
    OK(kiln_event_sync(end));
    OK(kiln_event_elapsed(start, end, &seconds));
    ck_assert_double_ge(seconds, held);
    ck_assert_double_le(seconds, seconds_now() - before);
}

TEST(handles_of_another_device_are_refused, ONE_MODE)
{
    kiln_device *other = open_device(NULL);
    kiln_event *foreign = NULL;
    kiln_stream *abroad = NULL;
    OK(kiln_event_create(other, &foreign));
    OK(kiln_stream_create(other, &abroad));
    OK(kiln_event_record(foreign, abroad));
    kiln_event *events[] = {record(stream), foreign};
    FAILS(kiln_stream_wait(stream, events, 2), KILN_ERR_INVALID, "another device");
    FAILS(kiln_event_record(foreign, stream), KILN_ERR_INVALID, "another device");
    FAILS(kiln_event_elapsed(events[0], foreign, &(double){0}), KILN_ERR_INVALID, "another device");
    FAILS(KILN_LAUNCH(abroad, step_kernel(), ONE_BLOCK, NULL, NULL, 0, 0), KILN_ERR_INVALID,
          "another device");
    FAILS(kiln_free(other, new_cell()), KILN_ERR_INVALID, "this device");
    kiln_event_destroy(foreign);
    kiln_stream_destroy(abroad);
    kiln_device_close(other);
}
