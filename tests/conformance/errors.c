/* Errors in queued work, and timeouts. */
#include "tests/conformance/harness.h"

TEST(a_raise_reports_its_values_once_and_the_kernel_goes_on, EVERYWHERE)
{
    int64_t values[4] = {0};
    FAILS(kiln_last_raise(values), KILN_ERR_NOT_FOUND, "");
    int64_t *cell = new_cell();
    OK(KILN_LAUNCH(stream, step_kernel(), ONE_BLOCK, NULL, cell, 1, -7));
    append(stream, cell, 2);
    FAILS(kiln_stream_sync(stream), KILN_ERR_KERNEL, "`step`");
    OK(kiln_last_raise(values));
    ck_assert_mem_eq(values, ((int64_t[]){-7, 0, INT64_MIN, INT64_MAX}), sizeof values);
    OK(kiln_stream_sync(stream));
    ck_assert_int_eq(read_cell(cell), 12);

    /* Of many blocks that raise, one is reported whole. */
    OK(KILN_LAUNCH(stream, step_kernel(), kiln_grid_blocks(5000), NULL, NULL, 0, 3));
    RAISES(kiln_device_sync(device), 3);
    const char *message = test_format("%s", kiln_last_error());
    OK(kiln_last_raise(values));
    ASSERT_CONTAINS(message, test_format("block %d", (int)values[1]));
}

TEST(the_first_error_wins_and_stays_on_its_stream, EVERYWHERE)
{
    kiln_stream *other = new_stream();
    raise_on(stream, 1);
    raise_on(stream, 2);
    OK(kiln_stream_sync(other));
    RAISES(kiln_stream_sync(stream), 1);
    OK(kiln_device_sync(device));

    raise_on(other, 3);
    RAISES(kiln_event_sync(record(other)), 3);
    raise_on(stream, 4);
    RAISES(kiln_device_sync(device), 3);
    OK(kiln_stream_sync(stream));
    OK(kiln_stream_sync(other));
}

TEST(events_behind_an_error_complete_and_carry_it_through_waits, EVERYWHERE)
{
    int64_t *cell = new_cell();
    kiln_stream *second = new_stream();
    kiln_stream *third = new_stream();
    struct gate *gate = hold(stream);
    kiln_event *before = record(stream);
    raise_on(stream, 5);
    kiln_event *behind = record(stream);
    OK(kiln_stream_wait(second, &behind, 1));
    raise_on(second, 6);
    kiln_event *further = record(second);
    OK(kiln_stream_wait(third, &further, 1));
    append(third, cell, 1);
    release(gate);

    RAISES(kiln_stream_sync(third), 5);
    OK(kiln_event_sync(before));
    RAISES(kiln_event_sync(further), 5);
    RAISES(kiln_stream_sync(second), 5);
    RAISES(kiln_stream_sync(stream), 5);
    ck_assert_int_eq(read_cell(cell), 1);

    /* The streams are clear; the record keeps the error until it is replaced. */
    bool done = false;
    RAISES(kiln_event_query(behind, &done), 5);
    ck_assert(done);
    OK(kiln_stream_wait(third, &behind, 1));
    RAISES(kiln_stream_sync(third), 5);
    OK(kiln_event_record(behind, stream));
    OK(kiln_event_sync(behind));
}

TEST(a_destroyed_streams_error_passes_to_the_device, EVERYWHERE)
{
    kiln_stream *doomed = NULL;
    OK(kiln_stream_create(device, &doomed));
    struct gate *gate = hold(doomed);
    raise_on(doomed, 8);
    kiln_stream_destroy(doomed);
    release(gate);
    OK(kiln_stream_sync(stream));
    RAISES(kiln_device_sync(device), 8);
    OK(kiln_device_sync(device));
}

TEST(the_earliest_error_wins_whichever_stream_is_destroyed_first, ONE_MODE)
{
    kiln_stream *doomed[2];
    for (int i = 0; i < 2; i++) {
        OK(kiln_stream_create(device, &doomed[i]));
        raise_on(doomed[i], i + 1);
        RAISES(kiln_event_sync(record(doomed[i])), i + 1);
    }
    kiln_stream_destroy(doomed[1]);
    kiln_stream_destroy(doomed[0]);
    RAISES(kiln_device_sync(device), 1);
}

TEST(unregistering_memory_leaves_an_error_for_the_next_sync, ONE_MODE)
{
    struct gate *gate = new_gate();
    raise_on(stream, 1);
    OK(kiln_host_unregister(device, gate));
    RAISES(kiln_stream_sync(stream), 1);
}

TEST(a_timeout_cancels_nothing_and_loses_no_error, ASYNCHRONOUS)
{
    int64_t *cell = new_cell();
    kiln_stream *waiting = new_stream();
    raise_on(stream, 4);
    struct gate *gate = hold(stream);
    append(stream, cell, 1);
    kiln_event *event = record(stream);
    OK(kiln_stream_wait(waiting, &event, 1));
    append(waiting, cell, 2);

    OK(kiln_device_set(device, "timeout=0.01"));
    FAILS(kiln_stream_sync(stream), KILN_ERR_TIMEOUT, "`step`");
    FAILS(kiln_stream_sync(waiting), KILN_ERR_TIMEOUT, "event");
    FAILS(kiln_event_sync(event), KILN_ERR_TIMEOUT, "`step`");
    FAILS(kiln_device_sync(device), KILN_ERR_TIMEOUT, "timeout");
    FAILS(kiln_host_unregister(device, gate), KILN_ERR_TIMEOUT, "timeout");
    OK(kiln_stream_sync(new_stream()));

    OK(kiln_device_set(device, "timeout=none"));
    release(gate);
    RAISES(kiln_device_sync(device), 4);
    ck_assert_int_eq(read_cell(cell), 12);
    OK(kiln_host_unregister(device, gate));
}

static void *fail_on_another_thread(void *unused)
{
    ck_assert_str_eq(kiln_last_error(), "");
    FAILS(kiln_last_raise((int64_t[4]){0}), KILN_ERR_NOT_FOUND, "");
    FAILS(kiln_device_set(device, "theirs=1"), KILN_ERR_INVALID, "theirs");
    return unused;
}

TEST(the_last_error_belongs_to_its_thread, ONE_MODE)
{
    raise_on(stream, 9);
    RAISES(kiln_stream_sync(stream), 9);
    pthread_join(start_thread(fail_on_another_thread, NULL, 0), NULL);
    ASSERT_CONTAINS(kiln_last_error(), "`step`");
    assert_raised(9);
}
