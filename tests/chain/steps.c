/* Placement, order and failure of steps, and chains that share a pipeline. */
#include "tests/chain/rig.h"

#include <stdlib.h>

static const struct {
    const char *options, *transfers;
} placements[] = {
    {"", "upload.in*1 download.out*1"},
    {"place=host", ""},
    {"place=first=host", "upload.mid*1 download.out*1"},
    {"place=host place=first=device", "upload.in*1 download.mid*1"},
};

START_TEST(a_placement_changes_the_transfers_and_not_the_result)
{
    rig_open(DEVICE(_i), 1, placements[_i / DEVICES].options);
    rig_add_line();
    rig_finish(rig_submit(5), 5);
    ck_assert_str_eq(rig_transfers(), _i % DEVICES ? "" : placements[_i / DEVICES].transfers);
    rig_close();
}
END_TEST

START_TEST(a_step_launches_on_the_device_of_its_side)
{
    rig_open("cpu", UNITS, "place=second=host");
    rig_add_line();
    rig_finish(rig_submit(0), 0);
    ck_assert_int_eq(kiln_step_side(rig.stages[0].step), KILN_SIDE_DEVICE);
    ck_assert_int_eq(kiln_step_side(rig.stages[1].step), KILN_SIDE_HOST);
    ck_assert_ptr_eq(kiln_step_device(rig.stages[0].step), kiln_pipeline_device(rig.pipeline));
    for (int i = 0; i < 2; i++) {
        int64_t launches = 0;
        OK(kiln_device_stat(kiln_step_device(rig.stages[i].step), "launches", &launches));
        ck_assert_int_eq(launches, UNITS);
    }
    ASSERT_STAT("memory.device.out.peak", 0);
    rig_close();
}
END_TEST

static kiln_status add_ten(kiln_job *job, void *user)
{
    (void)user;
    struct unit *unit = unit_of(job, 0);
    for (int i = 0; i < unit->n; i++)
        unit->slot[MID][i] += 10;
    return unit->slot[IN] ? kiln_job_fail(job, KILN_ERR_INVALID, "`in` is visible") : KILN_OK;
}

START_TEST(a_host_function_works_between_two_kernels_and_sees_only_what_it_declares)
{
    rig_open(DEVICE(_i), 1, "");
    rig_add_slot(IN, "kind=input");
    rig_add_slot(MID, "");
    rig_add_slot(OUT, "kind=output");
    rig_add_stage("first", "affine", IN, MID);
    OK(kiln_step_use(rig_add_function("ten", add_ten, NULL, "place=host")->step, rig.slots[MID],
                     KILN_READ_WRITE));
    rig_add_stage("second", "affine", MID, OUT);
    kiln_job *job = rig_begin(0);
    OK(rig_run(job));
    assert_ramp(unit_of(job, 0)->slot[OUT], N, 0, 4, 23);
    ck_assert_str_eq(rig_transfers(),
                     _i ? "" : "upload.in*1 upload.mid*1 download.mid*1 download.out*1");
    rig_close();
}
END_TEST

START_TEST(a_raise_stops_the_chain_and_the_next_event_works)
{
    rig_open(DEVICE(_i), 1, test_format("depth=%d %s", 1 + _i / 4, _i & 2 ? "place=host" : ""));
    rig_add_line();
    kiln_job *job = rig_begin(-1);
    FAILS(rig_run(job), KILN_ERR_KERNEL, "step `first`: kernel `affine` raised error 9");
    int64_t raised[4] = {0};
    OK(kiln_last_raise(raised));
    ck_assert_int_eq(raised[0], NEGATIVE);
    ck_assert_int_eq(raised[2], -1);
    ck_assert_int_eq(rig.stages[1].calls, 0);
    ck_assert_ptr_null(unit_of(job, 0)->slot[OUT]);
    kiln_job_release(job);
    ASSERT_STAT("memory.host.used", 0);
    ASSERT_STAT("memory.device.used", 0);
    rig_finish(rig_submit(8), 8);
    rig_close();
}
END_TEST

/* The job's first input says how it fails. */
static kiln_status fail_by_request(kiln_job *job, void *stage)
{
    switch ((intptr_t)kiln_job_user(job)) {
    case 1:
        return kiln_job_fail(job, KILN_ERR_IO, "100% full");
    case 2:
        return KILN_ERR_NOT_FOUND;
    case -3:
        RETURN_IF(stage_launch(job, stage, IN, OUT));
        return kiln_job_fail(job, KILN_ERR_IO, "a consequence");
    case -4:
        RETURN_IF(stage_launch(job, stage, IN, OUT));
        (void)kiln_job_sync(job);
        return KILN_OK;
    default:
        return stage_launch(job, stage, IN, OUT);
    }
}

START_TEST(a_failure_names_its_step_and_its_first_cause)
{
    static const struct {
        int32_t first;
        kiln_status status;
        const char *message;
    } cases[] = {{1, KILN_ERR_IO, "step `picky`: 100% full"},
                 {2, KILN_ERR_NOT_FOUND, "step `picky`: its function returned a failure"},
                 {-3, KILN_ERR_KERNEL, "raised error 9"},
                 {-4, KILN_ERR_KERNEL, "raised error 9"},
                 {5, KILN_OK, ""}};
    rig_open(DEVICE(_i), 1, _i / DEVICES ? "depth=2" : "");
    kiln_step *step = rig_add_function("picky", fail_by_request, "affine", "")->step;
    OK(kiln_step_use(step, rig_add_slot(IN, "kind=input"), KILN_READ));
    OK(kiln_step_use(step, rig_add_slot(OUT, "kind=output"), KILN_WRITE));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        kiln_job *job = rig_begin(cases[i].first);
        FAILS(rig_run(job), cases[i].status, cases[i].message);
        kiln_job_release(job);
    }
    rig_close();
}
END_TEST

static kiln_chain *add_second_chain(void)
{
    OK(kiln_chain_create(rig.pipeline, "other", &rig.chain));
    rig_add_slot(EXTRA, "kind=output");
    return rig.chain;
}

START_TEST(chains_run_in_order_and_stop_at_the_first_failure)
{
    rig_open(DEVICE(_i), 1, "");
    rig_add_line();
    add_second_chain();
    const struct stage *third = rig_add_stage("third", "affine", OUT, EXTRA);
    kiln_job *job = rig_begin(-1);
    FAILS(rig_run(job), KILN_ERR_KERNEL, "step `first`");
    ck_assert_int_eq(third->calls, 0);
    kiln_job_release(job);
    job = rig_begin(2);
    OK(rig_run(job));
    assert_ramp(unit_of(job, 0)->slot[EXTRA], N, 2, 8, 7);
    rig_close();
}
END_TEST

START_TEST(chains_share_one_pool_and_one_compilation)
{
    rig_open("cpu", 1, "");
    rig_add_line();
    kiln_chain *first = rig.chain;
    kiln_chain *second = add_second_chain();
    rig_add_stage("third", "affine", IN, EXTRA);
    kiln_job *job = rig_begin(1);
    OK(kiln_job_submit(job, first));
    rig_finish(job, 1);
    job = rig_begin(2);
    OK(kiln_job_submit(job, second));
    OK(kiln_job_collect(job));
    assert_ramp(unit_of(job, 0)->slot[EXTRA], N, 2, 2, 1);
    ck_assert_ptr_null(unit_of(job, 0)->slot[OUT]);

    ASSERT_STAT("step.first.count", 1);
    ASSERT_STAT("step.third.count", 1);
    ASSERT_STAT("memory.device.peak", 3 * 448); /* the larger chain's, in lines of 64 bytes */
    ASSERT_STAT("memory.device.allocations", 1);
    int64_t compiles = 0;
    const char *counter = getenv("KILN_TEST_DEVICE") ? "compiles.native" : "compiles.tcc";
    OK(kiln_device_stat(kiln_pipeline_device(rig.pipeline), counter, &compiles));
    ck_assert_int_eq(compiles, 1);
    rig_close();
}
END_TEST

/* out += in; the host adds 100; out += in. */
static kiln_status meddle(kiln_job *job, void *stage)
{
    RETURN_IF(stage_launch(job, stage, IN, OUT));
    RETURN_IF(kiln_job_map(job, rig.slots[OUT], 0, KILN_READ_WRITE));
    for (int i = 0; i < N; i++)
        unit_of(job, 0)->slot[OUT][i] += 100;
    return stage_launch(job, stage, IN, OUT);
}

START_TEST(a_step_can_change_a_resource_on_the_host_between_its_launches)
{
    rig_open(DEVICE(_i), 1, _i / DEVICES ? "place=host" : "");
    kiln_step *step = rig_add_function("meddle", meddle, "add", "")->step;
    OK(kiln_step_use(step, rig_add_slot(IN, "kind=input"), KILN_READ));
    OK(kiln_step_use(step, rig_add_slot(OUT, "kind=output zero=on"), KILN_READ_WRITE));
    kiln_job *job = rig_begin(0);
    OK(rig_run(job));
    assert_ramp(unit_of(job, 0)->slot[OUT], N, 0, 2, 100);
    ck_assert_str_eq(rig_transfers(), _i ? "" : "upload.in*1 upload.out*1 download.out*2");
    rig_close();
}
END_TEST

START_TEST(an_empty_event_runs_and_moves_nothing)
{
    rig_open(DEVICE(_i), 1, "");
    rig_add_line();
    ((struct unit *)kiln_processor_instance(rig.units, 0))->n = 0;
    kiln_job *job = rig_begin(0);
    OK(rig_run(job));
    ck_assert_ptr_nonnull(unit_of(job, 0)->slot[OUT]);
    ck_assert_str_eq(rig_transfers(), "");
    rig_close();
}
END_TEST

static kiln_status change_in(kiln_job *job, void *stage)
{
    return stage_launch(job, stage, IN, IN);
}

START_TEST(a_write_to_what_is_declared_as_read_fails_if_the_other_side_would_miss_it)
{
    static const char *const places[] = {"place=first=host", "place=change=host", ""};
    rig_open("cpu", UNITS, places[_i]);
    rig_add_slot(IN, "kind=input");
    rig_add_slot(OUT, "kind=output");
    OK(kiln_step_use(rig_add_function("change", change_in, "affine", "")->step, rig.slots[IN],
                     KILN_READ));
    rig_add_stage("first", "affine", IN, OUT);
    for (int event = 0; event < 2; event++) {
        kiln_job *job = rig_begin(0);
        if (*places[_i]) {
            FAILS(rig_run(job), KILN_ERR_INVALID,
                  "it has changed, but the step declares KILN_READ");
        } else {
            OK(rig_run(job));
            assert_ramp(unit_of(job, 0)->slot[OUT], N, 0, 4, 3);
        }
        kiln_job_release(job);
    }
    rig_close();
}
END_TEST

TEST_GROUP(steps)
{
    tcase_add_loop_test(
        group, a_write_to_what_is_declared_as_read_fails_if_the_other_side_would_miss_it, 0, 3);
    tcase_add_loop_test(group, a_placement_changes_the_transfers_and_not_the_result, 0, 8);
    tcase_add_test(group, a_step_launches_on_the_device_of_its_side);
    tcase_add_loop_test(
        group, a_host_function_works_between_two_kernels_and_sees_only_what_it_declares, 0, 2);
    tcase_add_loop_test(group, a_raise_stops_the_chain_and_the_next_event_works, 0, 8);
    tcase_add_loop_test(group, a_failure_names_its_step_and_its_first_cause, 0, 4);
    tcase_add_loop_test(group, chains_run_in_order_and_stop_at_the_first_failure, 0, 2);
    tcase_add_test(group, chains_share_one_pool_and_one_compilation);
    tcase_add_loop_test(group, a_step_can_change_a_resource_on_the_host_between_its_launches, 0, 4);
    tcase_add_loop_test(group, an_empty_event_runs_and_moves_nothing, 0, 2);
}
