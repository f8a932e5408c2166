/* What events ask of the heap. */
#include "tests/chain/rig.h"
#include "tests/support/shortage.h"

/* Check allocates for each assertion, so these make none. */
static kiln_status collect_quietly(void)
{
    kiln_job *job = kiln_pipeline_oldest(rig.pipeline);
    const kiln_status status = kiln_job_collect(job);
    const bool right = status != KILN_OK || unit_of(job, 0)->slot[OUT][0] == 3;
    kiln_job_release(job);
    return right ? status : KILN_ERR_HAZARD;
}

/* Events shrink from 1000 values to 1, over and over. */
static kiln_status run_quietly(int events)
{
    for (int event = 0; event < events; event++) {
        if (kiln_pipeline_is_full(rig.pipeline))
            RETURN_IF(collect_quietly());
        kiln_job *job = NULL;
        RETURN_IF(kiln_job_begin(rig.pipeline, NULL, &job));
        struct unit *unit = unit_of(job, 0);
        unit->n = 1000 - event % 1000;
        kiln_status status = kiln_job_map(job, rig.slots[IN], 0, KILN_WRITE);
        if (status == KILN_OK) {
            memset(unit->slot[IN], 0, (size_t)unit->n * sizeof(int32_t));
            status = kiln_job_submit(job, NULL);
        }
        if (status != KILN_OK)
            kiln_job_release(job);
        RETURN_IF(status);
    }
    while (kiln_pipeline_oldest(rig.pipeline))
        RETURN_IF(collect_quietly());
    return KILN_OK;
}

START_TEST(events_in_the_steady_state_allocate_nothing)
{
    static const char *const options[] = {"", "timers=on place=second=host", "depth=3 timers=on"};
    rig_open(DEVICE(_i), 1, options[_i / DEVICES]);
    rig_add_line();
    OK(run_quietly(500));
    const double reserved = rig_stat("memory.host.reserved") + rig_stat("memory.device.reserved");
    const long before = shortage_requests(RESOURCE_HEAP);
    const kiln_status status = run_quietly(2000);
    const long made = shortage_requests(RESOURCE_HEAP) - before;
    OK(status);
    /* `cpu` keeps a record for each piece of queued work, and timing decides when it first needs
     * the most: fewer than 64 here, with a buffer each. */
    ck_assert_int_le(made, _i % DEVICES ? 0 : 2 * 64);
    ck_assert_double_eq(rig_stat("memory.host.reserved") + rig_stat("memory.device.reserved"),
                        reserved);
    rig_close();
}
END_TEST

START_TEST(when_any_allocation_fails_the_event_fails_cleanly_and_the_next_one_works)
{
    long spared = 0;
    for (bool reached = true; reached; spared++) {
        rig_open("cpu", 1, _i ? "timers=on debug=3 pool=off" : "timers=on place=second=host");
        rig_add_line();
        for (int i = 0; i < rig.stage_count; i++)
            OK(kiln_kernel_wait(rig.stages[i].kernel));
        shortage_begin(RESOURCE_HEAP, spared, false);
        kiln_status status = run_quietly(1);
        if (status == KILN_OK)
            status = kiln_pipeline_report(rig.pipeline, NULL, &(const char *){NULL});
        reached = shortage_end();
        ck_assert_msg(status == KILN_OK || status == KILN_ERR_NO_MEMORY, "%s", kiln_last_error());
        OK(run_quietly(1));
        ASSERT_STAT("memory.device.used", 0);
        rig_close();
    }
    ck_assert_int_gt(spared, 50);
}
END_TEST

TEST_GROUP(heap)
{
    tcase_add_loop_test(group, events_in_the_steady_state_allocate_nothing, 0, 6);
    tcase_add_loop_test(
        group, when_any_allocation_fails_the_event_fails_cleanly_and_the_next_one_works, 0, 2);
}
