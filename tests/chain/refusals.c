/* Bad input and calls out of turn: each gets a message that names the cause, and harms nothing. */
#include "tests/chain/rig.h"

#include <math.h>
#include <stdlib.h>

#define REFUSED(call, part) FAILS(call, KILN_ERR_INVALID, part)

START_TEST(a_bad_option_lists_the_valid_ones)
{
    static const char *const cases[][2] = {
        {"depth=0", "valid: 1 to 16"},
        {"depth=17", "valid: 1 to 16"},
        {"depth", "write depth=VALUE"},
        {"deep=2", "depth, place, pool, keep, timers, debug, rtc"},
        {"place=gpu", "valid: host, device"},
        {"place=a b=host", "not a valid step name"},
        {"pool=none", "auto, off, or a size"},
        {"pool=-1", "auto, off, or a size"},
        {"debug=", "valid: 0, 1, 2, 3"},
        {"rtc=fast", "valid: auto"},
    };
    kiln_pipeline *pipeline = (kiln_pipeline *)&rig;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        REFUSED(kiln_pipeline_open("cpu", OPTIONS(cases[i][0]), &pipeline), cases[i][1]);
        ck_assert_ptr_null(pipeline);
    }
    FAILS(kiln_pipeline_open("abacus", NULL, &pipeline), KILN_ERR_NOT_FOUND, "abacus");
}
END_TEST

START_TEST(a_host_device_from_the_environment_needs_no_transfers)
{
    setenv("KILN_DEVICE", "host", 1);
    rig_open(NULL, 1, "");
    rig_add_line();
    rig_finish(rig_submit(0), 0);
    ck_assert_str_eq(rig_transfers(), "");
    rig_close();
}
END_TEST

static kiln_status do_nothing(kiln_job *job, void *user)
{
    (void)job, (void)user;
    return KILN_OK;
}

/* Makes the mistake that the unit's bias picks. */
static void lay_out_badly(kiln_layout *layout, void *instance, void *user)
{
    struct unit *unit = instance;
    int32_t *local = user;
    const int64_t counts[] = {1, -1, INT64_MAX, (int64_t)1 << 39};
    if (unit->bias < 4)
        KILN_ARRAY(layout, unit->slot[SPARE], counts[unit->bias]);
    else if (unit->bias == 4)
        KILN_ARRAY(layout, local, 1);
    else if (unit->bias == 5)
        KILN_ARRAY(layout, unit->slot[IN], 1);
    else
        KILN_ARRAY(layout, unit->slot[SPARE], kiln_layout_scale(layout, INT64_MAX));
}

START_TEST(a_mistake_in_a_layout_fails_the_call_that_needed_it)
{
    rig_open("cpu", 1, "");
    rig_add_line();
    kiln_resource *bad = NULL;
    OK(kiln_resource_create(rig.units, "bad", lay_out_badly, NULL, NULL, &bad));
    kiln_job *job = rig_begin(0);
    OK(kiln_job_scale(job, 2));
    static const char *const messages[] = {"resource `bad` of unit[0]: array 1 has -1 elements",
                                           "limit of 1 TiB",
                                           "limit of 1 TiB",
                                           "not a field of the instance",
                                           "already belongs to `in`",
                                           "past the limit of 2^40"};
    for (int i = 1; i <= 6; i++) {
        unit_of(job, 0)->bias = i;
        FAILS(kiln_job_map(job, bad, 0, KILN_WRITE),
              strstr(messages[i - 1], "limit") ? KILN_ERR_NO_MEMORY : KILN_ERR_INVALID,
              messages[i - 1]);
    }
    unit_of(job, 0)->bias = 0;
    OK(kiln_job_map(job, bad, 0, KILN_WRITE));
    unit_of(job, 0)->bias = 1;
    OK(kiln_job_submit(job, NULL));
    rig_finish(job, 0);
    rig_close();
}
END_TEST

static kiln_status declare_resource(const char *name, const char *const *options)
{
    return kiln_resource_create(rig.units, name, lay_out_badly, NULL, options,
                                &(kiln_resource *){NULL});
}

START_TEST(bad_declarations_are_refused)
{
    rig_open("cpu", 1, "place=fixed=device");
    rig_add_line();
    REFUSED(declare_resource("in", NULL), "already is a resource `in`");
    REFUSED(declare_resource("a.b", NULL), "not a valid resource name");
    REFUSED(declare_resource("", NULL), "not a valid resource name");
    REFUSED(declare_resource(test_format("%064d", 0), NULL), "1 to 63");
    REFUSED(declare_resource(NULL, NULL), "name is null");
    REFUSED(declare_resource("r", OPTIONS("kind=inout")), "valid: scratch, input, output, host");
    REFUSED(declare_resource("r", OPTIONS("size=3")), "valid: kind, lifetime, reuse, zero");
    REFUSED(declare_resource("r", OPTIONS("kind=output", "lifetime=stack")), "only scratch");
    REFUSED(declare_resource("r", OPTIONS("kind=input", "reuse=g")), "only scratch");
    REFUSED(declare_resource("r", OPTIONS("lifetime=permanent", "reuse=g")),
            "cannot be in a group");
    REFUSED(declare_resource("r", OPTIONS("kind=external", "zero=on")), "not with zeros");

    kiln_step *step = NULL;
    REFUSED(kiln_step_create(rig.chain, "first", do_nothing, NULL, NULL, &step),
            "already is a step");
    REFUSED(kiln_step_create(rig.chain, "fixed", do_nothing, NULL, OPTIONS("place=host"), &step),
            "place=fixed=device: that step runs only on the host");
    OK(kiln_step_create(rig.chain, "fixed", do_nothing, NULL, NULL, &step));
    REFUSED(kiln_step_use(step, rig.slots[IN], (kiln_access)0), "access is KILN_READ");
    REFUSED(kiln_step_use(step, rig_add_slot(EXTRA, "lifetime=stack"), KILN_WRITE), "no open tag");
    OK(kiln_step_use(step, rig_add_slot(SPARE, "reuse=g"), KILN_WRITE));
    REFUSED(kiln_step_use(step, rig_add_slot(SLOTS - 1, "reuse=g"), KILN_WRITE),
            "both `spare` and `last` of group `g`");

    REFUSED(kiln_chain_pop(rig.chain, "a"), "no tag is open");
    OK(kiln_chain_push(rig.chain, "a"));
    OK(kiln_chain_push(rig.chain, "b"));
    REFUSED(kiln_chain_pop(rig.chain, "a"), "the innermost tag is `b`");
    OK(kiln_chain_pop(rig.chain, "b"));
    REFUSED(kiln_job_begin(rig.pipeline, NULL, &(kiln_job *){NULL}), "never pops the tag `a`");
    OK(kiln_chain_pop(rig.chain, "a"));
    rig_finish(rig_submit(0), 0);
    REFUSED(declare_resource("late", NULL), "before the first job");
    rig_close();
}
END_TEST

START_TEST(placing_a_step_that_does_not_exist_lists_the_steps)
{
    rig_open("cpu", 1, "place=frist=host");
    rig_add_line();
    FAILS(kiln_job_begin(rig.pipeline, NULL, &(kiln_job *){NULL}), KILN_ERR_NOT_FOUND,
          "place=frist=host: unknown step; valid: first, second");
    rig_close();
}
END_TEST

START_TEST(calls_out_of_turn_are_refused)
{
    rig_open(DEVICE(_i), 1, "");
    rig_add_line();
    kiln_job *job = NULL;
    OK(kiln_job_begin(rig.pipeline, NULL, &job));
    REFUSED(kiln_job_collect(job), "is not submitted");
    REFUSED(kiln_job_map(job, rig.slots[IN], 1, KILN_WRITE), "instances 0 to 0, not 1");
    ck_assert_ptr_null(unit_of(job, 1));
    REFUSED(kiln_job_attach(job, rig.slots[IN], 0, KILN_SIDE_HOST, &rig, 1), "not external");
    REFUSED(kiln_job_transfer(job, NULL, (kiln_side)2), "a side is");
    REFUSED(kiln_job_sync(job), "running step");
    REFUSED(kiln_job_scale(job, 0), "scale factor");
    REFUSED(kiln_job_scale(job, NAN), "scale factor");
    REFUSED(kiln_pipeline_scale(rig.pipeline, INFINITY), "scale factor");
    REFUSED(rig_run(job), "step `first`: resource `in` of unit[0]: it is read, but nothing has");
    REFUSED(kiln_job_collect(job), "already collected");
    REFUSED(kiln_job_submit(job, NULL), "already collected");
    kiln_job_release(job);

    double value = 0;
    FAILS(kiln_pipeline_stat(rig.pipeline, "step.third.count", &value), KILN_ERR_NOT_FOUND,
          "total, step.first, kernel.first.affine");
    FAILS(kiln_pipeline_stat(rig.pipeline, "memory.host.in.reserved", &value), KILN_ERR_NOT_FOUND,
          "valid: used, peak");
    REFUSED(kiln_pipeline_report(rig.pipeline, OPTIONS("format=xml"), &(const char *){NULL}),
            "valid: table, json");
    rig_finish(rig_submit(0), 0);
    rig_close();
}
END_TEST

static kiln_status misbehave(kiln_job *job, void *user)
{
    (void)user;
    REFUSED(kiln_job_collect(job), "cannot be called from a step");
    REFUSED(kiln_pipeline_reset(rig.pipeline), "cannot be called from a step");
    REFUSED(stage_launch(job, &rig.stages[0], IN, MID), "not from kiln_step_specialize()");
    REFUSED(kiln_job_stream(job, 16, NULL), "0 to 15");
    REFUSED(kiln_job_map(job, rig.slots[EXTRA], 0, KILN_READ), "is custom, and the step writes it");
    REFUSED(kiln_job_fetch(job, rig.slots[EXTRA], 0, NULL, 0, 0), "does not declare reading");
    kiln_job_release(job);
    kiln_pipeline_close(rig.pipeline);
    return KILN_OK;
}

START_TEST(a_step_cannot_pull_the_pipeline_from_under_itself)
{
    rig_open("cpu", 1, _i ? "depth=2" : "");
    rig_add_line();
    OK(kiln_step_use(rig_add_function("rogue", misbehave, NULL, "")->step,
                     rig_add_slot(EXTRA, "kind=custom"), KILN_WRITE));
    rig_finish(rig_submit(0), 0);
    rig_close();
}
END_TEST

START_TEST(handles_of_another_pipeline_and_null_are_refused)
{
    rig_open("cpu", 1, "");
    rig_add_line();
    const struct rig other = rig;
    rig_open("cpu", 1, "");
    rig_add_line();
    REFUSED(kiln_step_use(rig.stages[0].step, other.slots[IN], KILN_READ), "another pipeline");
    kiln_job *job = rig_begin(0);
    REFUSED(kiln_job_map(job, other.slots[IN], 0, KILN_READ), "another pipeline");
    REFUSED(kiln_job_transfer(job, other.units, KILN_SIDE_HOST), "another pipeline");
    REFUSED(kiln_job_submit(job, other.chain), "another pipeline");
    kiln_pipeline_close(other.pipeline);

    REFUSED(kiln_pipeline_open(NULL, NULL, NULL), "`out` is null");
    REFUSED(kiln_job_begin(NULL, NULL, &(kiln_job *){NULL}), "`pipeline` is null");
    REFUSED(kiln_job_map(job, NULL, 0, KILN_READ), "`resource` is null");
    REFUSED(kiln_job_map(NULL, NULL, 0, KILN_READ), "`job` is null");
    REFUSED(kiln_job_launch(NULL, NULL, kiln_grid_auto(), NULL, 0), "`job` is null");
    REFUSED(kiln_chain_push(NULL, "a"), "`chain` is null");
    REFUSED(kiln_pipeline_stat(rig.pipeline, NULL, NULL), "`name` is null");
    ck_assert(!kiln_processor_instance(NULL, 0) && !kiln_job_instance(job, NULL, 0));
    ck_assert(!kiln_job_view(NULL, NULL, 0) && !kiln_pipeline_oldest(NULL));
    kiln_job_release(NULL);
    kiln_pipeline_close(NULL);
    rig_close();
}
END_TEST

TEST_GROUP(refusals)
{
    tcase_add_test(group, a_bad_option_lists_the_valid_ones);
    tcase_add_test(group, a_host_device_from_the_environment_needs_no_transfers);
    tcase_add_test(group, a_mistake_in_a_layout_fails_the_call_that_needed_it);
    tcase_add_test(group, bad_declarations_are_refused);
    tcase_add_test(group, placing_a_step_that_does_not_exist_lists_the_steps);
    tcase_add_loop_test(group, calls_out_of_turn_are_refused, 0, 2);
    tcase_add_loop_test(group, a_step_cannot_pull_the_pipeline_from_under_itself, 0, 2);
    tcase_add_test(group, handles_of_another_pipeline_and_null_are_refused);
}
