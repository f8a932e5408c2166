/* Several events at once: overlap, order, and the same results as one at a time. */
#include "tests/chain/rig.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static kiln_status launch_gate(kiln_job *job, const struct stage *stage, int gate)
{
    return KILN_JOB_LAUNCH(job, stage->kernel, kiln_grid_blocks(1), &rig.gates[gate]);
}

/* Holds the event whose first input is 1. */
static kiln_status hold_event_one(kiln_job *job, void *stage)
{
    return (intptr_t)kiln_job_user(job) == 1 ? launch_gate(job, stage, 0) : KILN_OK;
}

/* A transfer is held in the middle by a page that faults, until the page's gate opens. */
#define PAGE ((size_t)65536)
static char *pages;
static struct gate page_gates[6];

static void hold_at_page(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)context;
    const size_t page = (size_t)((char *)info->si_addr - pages) / PAGE;
    if (page >= 6)
        _exit(1);
    __atomic_store_n(&page_gates[page].arrived, 1, __ATOMIC_SEQ_CST);
    while (!__atomic_load_n(&page_gates[page].open, __ATOMIC_SEQ_CST))
        usleep(100);
    mprotect(pages + page * PAGE, PAGE, PROT_READ | PROT_WRITE);
}

static int32_t *page_of(int event, int slot)
{
    return (int32_t *)(void *)(pages + (size_t)(2 * event + (slot == OUT)) * PAGE);
}

START_TEST(an_upload_a_kernel_and_a_download_of_three_events_run_at_once)
{
    rig_open("cpu", 1, _i ? "depth=3 timers=on" : "depth=3");
    rig_add_slot(IN, "kind=external");
    rig_add_slot(OUT, "kind=external");
    rig_add_stage("work", "affine", IN, OUT);
    rig_add_function("hold", hold_event_one, "gate", "");
    pages = mmap(NULL, 6 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 3 * N; i++)
        page_of(i / N, IN)[i % N] = i;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = hold_at_page, .sa_flags = SA_SIGINFO},
              NULL);
    mprotect(page_of(0, OUT), PAGE, PROT_NONE);
    mprotect(page_of(2, IN), PAGE, PROT_NONE);

    kiln_job *jobs[3];
    for (int event = 0; event < 3; event++) {
        OK(kiln_job_begin(rig.pipeline, (void *)(intptr_t)event, &jobs[event]));
        for (int slot = IN; slot <= OUT; slot += OUT)
            OK(kiln_job_attach(jobs[event], rig.slots[slot], 0, KILN_SIDE_HOST,
                               page_of(event, slot), N_BYTES));
        OK(kiln_job_submit(jobs[event], NULL));
    }
    struct gate *held[] = {&page_gates[1], &rig.gates[0], &page_gates[4]};
    for (int event = 0; event < 3; event++)
        gate_await(held[event], 1);
    /* Each event also completes while the later ones are still held. */
    for (int event = 0; event < 3; event++) {
        gate_open(held[event]);
        OK(kiln_job_collect(jobs[event]));
        assert_ramp(page_of(event, OUT), N, event * N, 2, 1);
    }
    rig_close();
}
END_TEST

START_TEST(jobs_in_flight_share_attached_memory_only_if_no_step_writes_it)
{
    rig_open(DEVICE(_i), 1, "depth=2");
    rig_add_slot(IN, "kind=external");
    rig_add_slot(OUT, "kind=external");
    rig_add_stage("work", "affine", IN, OUT);
    int32_t in[N], out[2 * N];
    for (int i = 0; i < N; i++)
        in[i] = i;
    kiln_job *first = NULL, *second = NULL;
    OK(kiln_job_begin(rig.pipeline, NULL, &first));
    OK(kiln_job_attach(first, rig.slots[IN], 0, KILN_SIDE_HOST, in, sizeof in));
    OK(kiln_job_attach(first, rig.slots[OUT], 0, KILN_SIDE_HOST, out, sizeof out));
    OK(kiln_job_submit(first, NULL));

    OK(kiln_job_begin(rig.pipeline, NULL, &second));
    for (int slot = IN; slot <= OUT; slot += OUT)
        FAILS(kiln_job_attach(second, rig.slots[slot], 0, KILN_SIDE_HOST, out + N - 1, N_BYTES),
              KILN_ERR_INVALID, "a job that is not collected has this memory as `out`");
    OK(kiln_job_attach(second, rig.slots[IN], 0, KILN_SIDE_HOST, in, sizeof in));
    OK(kiln_job_attach(second, rig.slots[OUT], 0, KILN_SIDE_HOST, out + N, N_BYTES));
    OK(kiln_job_submit(second, NULL));
    OK(kiln_job_collect(first));
    OK(kiln_job_collect(second));
    assert_ramp(out, N, 0, 2, 1);
    assert_ramp(out + N, N, 0, 2, 1);

    kiln_job_release(first);
    OK(kiln_job_begin(rig.pipeline, NULL, &first));
    OK(kiln_job_attach(first, rig.slots[OUT], 0, KILN_SIDE_HOST, out + N, N_BYTES));
    rig_close();
}
END_TEST

static kiln_status launch_on_two_streams(kiln_job *job, void *stage)
{
    RETURN_IF(launch_gate(job, stage, 0));
    RETURN_IF(kiln_job_stream(job, 15, NULL));
    return launch_gate(job, stage, 0);
}

START_TEST(the_streams_of_a_step_run_at_once_with_timers_on)
{
    rig_open("cpu", 1, "depth=2 timers=on");
    rig_add_line();
    rig_add_function("both", launch_on_two_streams, "gate", "");
    kiln_job *job = rig_submit(0);
    gate_await(&rig.gates[0], 2);
    gate_open(&rig.gates[0]);
    rig_finish(job, 0);
    ASSERT_STAT("kernel.both.gate.count", 2);
    rig_close();
}
END_TEST

START_TEST(results_come_in_order_and_the_depth_bounds_the_jobs)
{
    rig_open(DEVICE(_i), 1, "depth=2");
    rig_add_line();
    rig_add_function("hold", hold_event_one, "gate", "");
    ck_assert_ptr_null(kiln_pipeline_oldest(rig.pipeline));
    kiln_job *second = rig_begin(2);
    ck_assert(!kiln_pipeline_is_full(rig.pipeline));
    kiln_job *first = rig_submit(1);
    OK(kiln_job_submit(second, NULL));
    ck_assert(kiln_pipeline_is_full(rig.pipeline));
    FAILS(kiln_job_begin(rig.pipeline, NULL, &(kiln_job *){NULL}), KILN_ERR_INVALID, "depth=2");
    ck_assert_ptr_eq(kiln_pipeline_oldest(rig.pipeline), first);
    FAILS(kiln_job_collect(second), KILN_ERR_INVALID, "an older job");
    FAILS(kiln_job_map(first, rig.slots[IN], 0, KILN_READ), KILN_ERR_INVALID, "in flight");
    gate_open(&rig.gates[0]);
    rig_finish(first, 1);
    ck_assert_ptr_eq(kiln_pipeline_oldest(rig.pipeline), second);
    rig_finish(second, 2);
    rig_close();
}
END_TEST

START_TEST(a_job_that_has_not_started_is_dropped_by_its_release)
{
    rig_open(DEVICE(_i), 1, "depth=3");
    rig_add_line();
    rig_add_function("hold", hold_event_one, "gate", "");
    kiln_job *held = rig_submit(1);
    gate_await(&rig.gates[0], 1);
    kiln_job_release(rig_submit(2));
    kiln_job *last = rig_submit(3);
    gate_open(&rig.gates[0]);
    kiln_job_release(held);
    rig_finish(last, 3);
    ck_assert_int_eq(rig.stages[0].calls, 2);
    ASSERT_STAT("total.count", 1);
    rig_submit(4); /* closing takes jobs in any state */
    rig_begin(5);
    rig_close();
}
END_TEST

START_TEST(a_failed_job_that_is_kept_does_not_stop_the_next_collection)
{
    rig_open(DEVICE(_i), 1, "depth=3");
    rig_add_line();
    kiln_job *jobs[] = {rig_submit(-1), rig_submit(-2), rig_submit(3)};
    FAILS(kiln_job_collect(jobs[0]), KILN_ERR_KERNEL, "(0, -1, 0)");
    ck_assert_int_eq(rig.stages[0].calls, 1);
    FAILS(kiln_job_collect(jobs[1]), KILN_ERR_KERNEL, "raised error 9");
    OK(kiln_job_retry(jobs[0], 1));
    FAILS(kiln_job_collect(jobs[0]), KILN_ERR_KERNEL, "(0, -1, 0)");
    rig_finish(jobs[2], 3);
    rig_close();
}
END_TEST

START_TEST(a_timeout_fails_the_event_and_the_next_one_works)
{
    rig_open("cpu", 1, _i ? "depth=2 timers=on" : "timers=on");
    rig_add_function("hold", hold_event_one, "gate", "");
    rig_add_line();
    OK(kiln_device_set(kiln_pipeline_device(rig.pipeline), "timeout=0.05"));
    kiln_job *job = rig_submit(1);
    FAILS(kiln_job_collect(job), KILN_ERR_TIMEOUT, "timeout");
    OK(kiln_device_set(kiln_pipeline_device(rig.pipeline), "timeout=none"));
    gate_open(&rig.gates[0]);
    kiln_job_release(job);
    rig_finish(rig_submit(2), 2);
    rig_close();
}
END_TEST

START_TEST(a_forked_child_is_refused_and_does_not_hang)
{
    rig_open("cpu", 1, "depth=2");
    rig_add_line();
    kiln_job *job = rig_submit(0);
    const pid_t child = fork();
    if (child == 0) {
        const kiln_status status = kiln_job_collect(job);
        rig_close();
        _exit((int)status);
    }
    int status = 0;
    waitpid(child, &status, 0);
    ck_assert_int_eq(WEXITSTATUS(status), KILN_ERR_DEVICE);
    rig_finish(job, 0);
    rig_close();
}
END_TEST

/* ---- Any configuration gives the results of a plain loop ---- */

#define EVENTS 40

/* An event with the first input x adds 1 + 2 + ... + x to a permanent total, and overflows if x is
 * large. Its output is twice the total so far plus 1, so it shows the order of the events. */
static void add_running_total(void)
{
    rig_add_slot(IN, "kind=input");
    rig_add_scaled_slot(MID, "lifetime=stack");
    rig_add_slot(EXTRA, "lifetime=permanent");
    rig_add_slot(OUT, "kind=output");
    OK(kiln_chain_push(rig.chain, "work"));
    rig_add_stage("expand", "expand", IN, MID);
    rig_add_stage("sum", "sum", MID, EXTRA);
    OK(kiln_chain_pop(rig.chain, "work"));
    rig_add_stage("show", "affine", EXTRA, OUT);
}

static void collect_running_total(int32_t totals[2])
{
    kiln_job *job = kiln_pipeline_oldest(rig.pipeline);
    int32_t first = (int32_t)(intptr_t)kiln_job_user(job);
    kiln_status status = KILN_OK;
    while ((status = kiln_job_collect(job)) == KILN_ERR_KERNEL)
        OK(kiln_job_retry(job, 2));
    OK(status);
    for (size_t index = 0; index < 2; index++, first += 1000) {
        totals[index] += first * (first + 1) / 2;
        ck_assert_int_eq(unit_of(job, index)->slot[OUT][0], 2 * totals[index] + 1);
    }
    kiln_job_release(job);
}

START_TEST(any_placement_depth_and_thread_count_gives_the_same_results_through_retries)
{
    uint64_t seed = (uint64_t)_i;
    const char *options =
        test_format("depth=%d threads=%d place=expand=%s place=sum=%s place=show=%s",
                    _i < 32 ? 1 + _i / 8 : _i - 31, 1 + _i % 3, _i & 1 ? "host" : "device",
                    _i & 2 ? "host" : "device", _i & 4 ? "host" : "device");
    static const char *const extras[] = {"pool=off", "keep=all", "debug=3", "timers=on"};
    for (int i = 0; i < 4; i++)
        options = test_format("%s %s", options, test_random(&seed) & 1 ? extras[i] : "");
    rig_open(_i < 32 ? "cpu" : "host", 2, options);
    add_running_total();
    OK(kiln_pipeline_scale(rig.pipeline, 12));
    int32_t totals[2] = {0};
    for (int event = 0; event < EVENTS; event++) {
        if (kiln_pipeline_is_full(rig.pipeline))
            collect_running_total(totals);
        rig_submit((int32_t)(test_random(&seed) % (event % 4 ? 200 : 3000)));
    }
    while (kiln_pipeline_oldest(rig.pipeline))
        collect_running_total(totals);
    ASSERT_STAT("step.sum.count", EVENTS);
    ck_assert_double_gt(rig_stat("step.expand.count"), EVENTS);
    rig_close();
}
END_TEST

TEST_GROUP(pipelines)
{
    tcase_add_loop_test(group, jobs_in_flight_share_attached_memory_only_if_no_step_writes_it, 0,
                        DEVICES);
    if (getenv("KILN_TEST_DEVICE"))
        test_skip("an_upload_a_kernel_and_a_download_of_three_events_run_at_once",
                  "only a CPU's copy can be held by a page that faults");
    else
        tcase_add_loop_test(group, an_upload_a_kernel_and_a_download_of_three_events_run_at_once, 0,
                            2);
    tcase_add_test(group, the_streams_of_a_step_run_at_once_with_timers_on);
    tcase_add_loop_test(group, results_come_in_order_and_the_depth_bounds_the_jobs, 0, 2);
    tcase_add_loop_test(group, a_job_that_has_not_started_is_dropped_by_its_release, 0, 2);
    tcase_add_loop_test(group, a_failed_job_that_is_kept_does_not_stop_the_next_collection, 0, 2);
    tcase_add_loop_test(group, a_timeout_fails_the_event_and_the_next_one_works, 0, 2);
    if (test_may_fork("a_forked_child_is_refused"))
        tcase_add_test(group, a_forked_child_is_refused_and_does_not_hang);
    tcase_add_loop_test(
        group, any_placement_depth_and_thread_count_gives_the_same_results_through_retries, 0, 36);
}
