/* Scale factors, and running an event again after an overflow. */
#include "tests/chain/rig.h"

/* `out` gets 1, 2, 3... up to the event's first input. */
static void add_expansion(const char *output)
{
    if (!rig.slots[IN])
        rig_add_slot(IN, "kind=input");
    rig_add_scaled_slot(OUT, output);
    rig_add_stage("expand", "expand", IN, OUT);
}

static int64_t capacity_of_next(double factor)
{
    kiln_job *job = rig_begin(1);
    if (factor > 0)
        OK(kiln_job_scale(job, factor));
    OK(rig_run(job));
    const int64_t capacity = unit_of(job, 0)->capacity;
    kiln_job_release(job);
    return capacity;
}

START_TEST(a_factor_lasts_or_holds_for_one_event)
{
    rig_open(DEVICE(_i), 1, "");
    add_expansion("kind=output");
    ck_assert_int_eq(capacity_of_next(0), 100);
    ck_assert_int_eq(capacity_of_next(1.1), 110);
    ck_assert_int_eq(capacity_of_next(1.001), 101);
    ck_assert_int_eq(capacity_of_next(0), 100);
    OK(kiln_pipeline_scale(rig.pipeline, 3));
    ck_assert_int_eq(capacity_of_next(0), 300);
    ck_assert_int_eq(capacity_of_next(0.5), 150);
    ck_assert_int_eq(capacity_of_next(0), 300);
    rig_close();
}
END_TEST

START_TEST(an_overflow_is_retried_larger_from_the_same_input)
{
    rig_open(DEVICE(_i), 1, _i / DEVICES ? "depth=2 debug=3" : "");
    add_expansion("kind=output");
    kiln_job *job = rig_begin(350);
    FAILS(rig_run(job), KILN_ERR_KERNEL, "raised error 7 (350, 100, 0)");
    OK(kiln_job_retry(job, 2));
    FAILS(kiln_job_collect(job), KILN_ERR_KERNEL, "raised error 7 (350, 200, 0)");
    OK(kiln_job_retry(job, 2));
    OK(kiln_job_collect(job));
    assert_ramp(unit_of(job, 0)->slot[OUT], 350, 1, 1, 0);
    FAILS(kiln_job_retry(job, 2), KILN_ERR_INVALID, "has not failed");
    kiln_job_release(job);
    ASSERT_STAT("total.count", 1);
    ASSERT_STAT("step.expand.count", 3);
    ck_assert_str_eq(rig_transfers(), _i % DEVICES ? "" : "upload.in*1 download.out*1");
    ck_assert_int_eq(capacity_of_next(0), 100);
    rig_close();
}
END_TEST

START_TEST(a_filled_resource_that_is_scaled_grows_with_its_contents)
{
    rig_open(DEVICE(_i), 1, "debug=3");
    rig_add_scaled_slot(IN, "kind=input zero=on");
    add_expansion("kind=output");
    kiln_job *job = rig_begin(150);
    FAILS(rig_run(job), KILN_ERR_KERNEL, "raised error 7");
    OK(kiln_job_retry(job, 4));
    OK(kiln_job_collect(job));
    assert_ramp(unit_of(job, 0)->slot[IN], N, 150, 1, 0);
    assert_ramp(unit_of(job, 0)->slot[IN] + N, 3 * N, 0, 0, 0);
    assert_ramp(unit_of(job, 0)->slot[OUT], 150, 1, 1, 0);
    rig_close();
}
END_TEST

START_TEST(external_memory_must_grow_for_a_retry)
{
    rig_open(DEVICE(_i), 1, "");
    add_expansion("kind=external");
    int32_t small[N];
    int32_t large[2 * N];
    kiln_job *job = rig_begin(150);
    OK(kiln_job_attach(job, rig.slots[OUT], 0, KILN_SIDE_HOST, small, sizeof small));
    FAILS(rig_run(job), KILN_ERR_KERNEL, "raised error 7");
    OK(kiln_job_retry(job, 2));
    FAILS(kiln_job_collect(job), KILN_ERR_INVALID, "needs 800 bytes");
    OK(kiln_job_attach(job, rig.slots[OUT], 0, KILN_SIDE_HOST, large, sizeof large));
    OK(kiln_job_retry(job, 1));
    OK(kiln_job_collect(job));
    assert_ramp(large, 150, 1, 1, 0);
    rig_close();
}
END_TEST

START_TEST(an_input_that_was_changed_in_place_must_be_filled_again)
{
    rig_open(DEVICE(_i), 1, "");
    rig_add_slot(IN, "kind=input");
    rig_add_scaled_slot(OUT, "kind=output");
    rig_add_stage("double", "add", IN, IN);
    rig_add_stage("expand", "expand", IN, OUT);
    kiln_job *job = rig_begin(60);
    FAILS(rig_run(job), KILN_ERR_KERNEL, "raised error 7 (120, 100, 0)");
    FAILS(kiln_job_retry(job, 2), KILN_ERR_INVALID, "a step has overwritten `in`");
    OK(kiln_job_map(job, rig.slots[IN], 0, KILN_WRITE));
    for (int i = 0; i < N; i++)
        unit_of(job, 0)->slot[IN][i] = 60;
    OK(kiln_job_retry(job, 2));
    OK(kiln_job_collect(job));
    assert_ramp(unit_of(job, 0)->slot[OUT], 120, 1, 1, 0);
    rig_close();
}
END_TEST

START_TEST(a_permanent_total_is_never_added_to_twice)
{
    rig_open("cpu", 1, "");
    rig_add_slot(IN, "kind=input");
    rig_add_slot(EXTRA, "lifetime=permanent");
    rig_add_scaled_slot(OUT, "kind=output");
    if (_i == 0)
        rig_add_stage("total", "add", IN, EXTRA);
    rig_add_stage("expand", "expand", IN, OUT);
    if (_i == 1)
        rig_add_stage("total", "add", IN, EXTRA);
    kiln_job *job = rig_begin(120);
    FAILS(rig_run(job), KILN_ERR_KERNEL, "raised error 7");
    if (_i == 0) {
        FAILS(kiln_job_retry(job, 2), KILN_ERR_INVALID,
              "`total` has changed the permanent `extra`");
    } else {
        OK(kiln_job_retry(job, 2));
        OK(kiln_job_collect(job));
        OK(kiln_job_map(job, rig.slots[EXTRA], 0, KILN_READ));
        assert_ramp(unit_of(job, 0)->slot[EXTRA], N, 120, 1, 0);
    }
    rig_close();
}
END_TEST

static kiln_status count_up(kiln_job *job, void *user)
{
    (void)user;
    unit_of(job, 0)->bias++;
    return KILN_OK;
}

START_TEST(a_retry_starts_from_the_fields_that_were_submitted)
{
    rig_open("cpu", 1, "");
    rig_add_function("count", count_up, NULL, "");
    add_expansion("kind=output");
    kiln_job *job = rig_begin(101);
    unit_of(job, 0)->bias = 40;
    FAILS(rig_run(job), KILN_ERR_KERNEL, "raised error 7");
    OK(kiln_pipeline_scale(rig.pipeline, 2));
    OK(kiln_job_retry(job, 1));
    OK(kiln_job_collect(job));
    ck_assert_int_eq(unit_of(job, 0)->bias, 41);
    rig_close();
}
END_TEST

TEST_GROUP(retries)
{
    tcase_add_loop_test(group, a_factor_lasts_or_holds_for_one_event, 0, 2);
    tcase_add_loop_test(group, an_overflow_is_retried_larger_from_the_same_input, 0, 4);
    tcase_add_loop_test(group, a_filled_resource_that_is_scaled_grows_with_its_contents, 0, 2);
    tcase_add_loop_test(group, external_memory_must_grow_for_a_retry, 0, 2);
    tcase_add_loop_test(group, an_input_that_was_changed_in_place_must_be_filled_again, 0, 2);
    tcase_add_loop_test(group, a_permanent_total_is_never_added_to_twice, 0, 2);
    tcase_add_test(group, a_retry_starts_from_the_fields_that_were_submitted);
}
