/* Processors: their two copies, arrays of them, external instances and updates of one field. */
#include "tests/chain/rig.h"

static struct unit seen_by_kernels, seen_by_host;

static kiln_status look(kiln_job *job, void *user)
{
    (void)user;
    RETURN_IF(kiln_job_map(job, rig.slots[IN], 0, KILN_READ));
    seen_by_kernels = *(const struct unit *)kiln_job_view(job, rig.units, 0);
    seen_by_host = *unit_of(job, 0);
    return KILN_OK;
}

START_TEST(each_copy_points_to_the_memory_of_its_side)
{
    rig_open("cpu", 1, "");
    kiln_step *step = rig_add_function("look", look, NULL, "")->step;
    OK(kiln_step_use(step, rig_add_slot(IN, "kind=input"), KILN_READ));
    OK(kiln_step_use(step, rig_add_slot(MID, "kind=host"), KILN_WRITE));
    kiln_job *job = rig_begin(4);
    OK(rig_run(job));
    ck_assert_int_eq(seen_by_kernels.gain, 2);
    ck_assert_ptr_null(seen_by_kernels.slot[MID]);
    ck_assert_ptr_nonnull(seen_by_host.slot[MID]);

    /* The device refuses a copy whose pointers are of the wrong sides. */
    kiln_stream *stream = NULL;
    OK(kiln_stream_create(kiln_pipeline_device(rig.pipeline), &stream));
    OK(kiln_copy_to_host(stream, seen_by_host.slot[MID], seen_by_kernels.slot[IN], N_BYTES));
    OK(kiln_stream_sync(stream));
    assert_ramp(seen_by_host.slot[MID], N, 4, 1, 0);
    assert_ramp(seen_by_host.slot[IN], N, 4, 1, 0);
    kiln_stream_destroy(stream);
    rig_close();
}
END_TEST

START_TEST(the_index_of_a_launch_picks_the_instance)
{
    rig_open(DEVICE(_i), UNITS, "");
    rig_add_line();
    ((struct unit *)kiln_processor_instance(rig.units, 1))->gain = 3;
    ((struct unit *)kiln_processor_instance(rig.units, 2))->n = 7;
    kiln_job *job = rig_begin(0);
    OK(rig_run(job));
    assert_ramp(unit_of(job, 0)->slot[OUT], N, 0, 4, 3);
    assert_ramp(unit_of(job, 1)->slot[OUT], N, 1000, 9, 4);
    assert_ramp(unit_of(job, 2)->slot[OUT], 7, 2000, 4, 3);
    ASSERT_STAT("download.out.bytes", _i ? 0 : 2 * N_BYTES + 28);
    rig_close();
}
END_TEST

START_TEST(a_job_changes_its_own_copy_and_not_the_built_in_instance)
{
    rig_open(DEVICE(_i), 1, "depth=2");
    rig_add_line();
    kiln_job *changed = rig_begin(0);
    unit_of(changed, 0)->bias = 0;
    kiln_job *plain = rig_begin(0);
    OK(kiln_job_submit(changed, NULL));
    OK(kiln_job_submit(plain, NULL));
    OK(kiln_job_collect(changed));
    assert_ramp(unit_of(changed, 0)->slot[OUT], N, 0, 4, 0);
    kiln_job_release(changed);
    rig_finish(plain, 0);
    rig_finish(rig_submit(1), 1);
    rig_close();
}
END_TEST

START_TEST(an_external_instance_stands_in_for_one_job)
{
    rig_open(DEVICE(_i), 1, "depth=2");
    rig_add_line();
    struct unit mine = {.n = 2, .gain = 10};
    kiln_job *job = NULL;
    OK(kiln_job_begin(rig.pipeline, NULL, &job));
    OK(kiln_job_supply(job, rig.units, 0, KILN_TYPE(struct unit), &mine));
    ck_assert_ptr_eq(unit_of(job, 0), &mine);
    OK(kiln_job_map(job, rig.slots[IN], 0, KILN_WRITE));
    memcpy(mine.slot[IN], (int32_t[]){3, 4}, 8);
    OK(rig_run(job));
    assert_ramp(mine.slot[OUT], 2, 3, 100, 0);

    kiln_job *other = NULL;
    OK(kiln_job_begin(rig.pipeline, NULL, &other));
    FAILS(kiln_job_supply(other, rig.units, 0, KILN_TYPE(struct unit), &mine), KILN_ERR_INVALID,
          "already has the instance");
    kiln_job_release(other);
    kiln_job_release(job);
    ck_assert(!mine.slot[IN] && !mine.slot[MID] && !mine.slot[OUT]);
    rig_finish(rig_submit(0), 0);
    rig_close();
}
END_TEST

START_TEST(an_instance_of_the_wrong_type_or_too_late_is_refused)
{
    struct twin {
        struct unit same_size;
    } twin = {0};
    rig_open("cpu", 1, "");
    rig_add_line();
    kiln_job *job = rig_begin(0);
    FAILS(kiln_job_supply(job, rig.units, 0, KILN_TYPE(struct twin), &twin), KILN_ERR_INVALID,
          "is a `struct unit` of 72 bytes, not a `struct twin` of 72");
    FAILS(kiln_job_supply(job, rig.units, 0, "struct unit", 8, &twin), KILN_ERR_INVALID, "of 8");
    FAILS(kiln_job_supply(job, rig.units, 0, KILN_TYPE(struct unit), &twin), KILN_ERR_INVALID,
          "`in` is already in use");
    OK(kiln_job_submit(job, NULL));
    rig_finish(job, 0);
    rig_close();
}
END_TEST

/* Only the bias is written between the launches, so the second still has a gain of 2. */
static kiln_status update_between_launches(kiln_job *job, void *stage)
{
    struct unit *unit = unit_of(job, 1);
    RETURN_IF(stage_launch(job, stage, IN, MID));
    unit->gain = 1000;
    unit->bias = 50;
    RETURN_IF(kiln_job_update(job, &unit->bias, sizeof unit->bias));
    FAILS(kiln_job_update(job, unit, sizeof *unit), KILN_ERR_INVALID, "a pointer of resource `in`");
    FAILS(kiln_job_update(job, &rig, 1), KILN_ERR_INVALID, "not within");
    FAILS(kiln_job_update(job, &unit->bias, SIZE_MAX), KILN_ERR_INVALID, "not within");
    return stage_launch(job, stage, MID, OUT);
}

START_TEST(one_field_is_updated_in_stream_order_without_the_rest)
{
    rig_open(DEVICE(_i), 2, _i / DEVICES ? "place=host" : "");
    kiln_step *step = rig_add_function("update", update_between_launches, "affine", "")->step;
    OK(kiln_step_use(step, rig_add_slot(IN, "kind=input"), KILN_READ));
    OK(kiln_step_use(step, rig_add_slot(MID, ""), KILN_WRITE));
    OK(kiln_step_use(step, rig_add_slot(OUT, "kind=output"), KILN_WRITE));
    for (int event = 0; event < 2; event++) {
        kiln_job *job = rig_begin(0);
        OK(rig_run(job));
        assert_ramp(unit_of(job, 0)->slot[OUT], N, 0, 4, 3);
        assert_ramp(unit_of(job, 1)->slot[OUT], N, 1000, 4, 52);
        kiln_job_release(job);
        /* The second event writes the one byte that turns 50 back to 1, and then the field. */
        if (event == 1)
            ASSERT_STAT("constant.unit.bytes", 1 + 4);
        OK(kiln_pipeline_reset(rig.pipeline));
    }
    rig_close();
}
END_TEST

START_TEST(processors_must_fit_in_constant_memory_side_by_side)
{
    rig_open(DEVICE(_i), UNITS, "");
    kiln_processor *other = NULL;
    const size_t end = sizeof(struct constants);
    FAILS(kiln_processor_create(rig.pipeline, "p", KILN_TYPE(int), 1, end - 1, &other),
          KILN_ERR_INVALID, "overlaps `unit`");
    FAILS(kiln_processor_create(rig.pipeline, "p", KILN_TYPE(int), 2, 65536 - 4, &other),
          KILN_ERR_INVALID, "does not fit in constant memory");
    FAILS(kiln_processor_create(rig.pipeline, "p", KILN_TYPE(int), SIZE_MAX, end, &other),
          KILN_ERR_INVALID, "not valid");
    FAILS(kiln_processor_create(rig.pipeline, "p", KILN_TYPE(int), 0, end, &other),
          KILN_ERR_INVALID, "not valid");
    OK(kiln_processor_create(rig.pipeline, "p", "bytes", 65536 - end, 1, end, &other));
    memset(kiln_processor_instance(other, 0), 1, 65536 - end);
    rig_add_line();
    rig_finish(rig_submit(0), 0);
    ASSERT_STAT("constant.p.bytes", 65536.0 - (double)end);
    rig_close();
}
END_TEST

TEST_GROUP(processors)
{
    tcase_add_test(group, each_copy_points_to_the_memory_of_its_side);
    tcase_add_loop_test(group, the_index_of_a_launch_picks_the_instance, 0, 2);
    tcase_add_loop_test(group, a_job_changes_its_own_copy_and_not_the_built_in_instance, 0, 2);
    tcase_add_loop_test(group, an_external_instance_stands_in_for_one_job, 0, 2);
    tcase_add_test(group, an_instance_of_the_wrong_type_or_too_late_is_refused);
    tcase_add_loop_test(group, one_field_is_updated_in_stream_order_without_the_rest, 0, 4);
    tcase_add_loop_test(group, processors_must_fit_in_constant_memory_side_by_side, 0, 2);
}
