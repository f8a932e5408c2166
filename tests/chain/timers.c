/* Timers, the reports and the debug levels. */
#include "tests/chain/rig.h"

#include <jansson.h>
#include <time.h>
#include <unistd.h>

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

START_TEST(kernels_transfers_and_steps_are_counted_and_averaged_until_a_reset)
{
    rig_open("cpu", 2, _i ? "timers=on depth=2" : "");
    rig_add_line();
    for (int event = 0; event < 4; event++)
        rig_finish(rig_submit(event), event);
    static const struct {
        const char *row;
        double count, bytes;
    } rows[] = {{"total", 4, 16 * N_BYTES},
                {"step.first", 4, 0},
                {"kernel.first.affine", 8, 16 * N_BYTES},
                {"upload.in", 8, 8 * N_BYTES},
                {"download.out", 8, 8 * N_BYTES}};
    for (int i = 0; i < 5; i++) {
        const char *row = rows[i].row;
        const double seconds = rig_stat(test_format("%s.seconds", row));
        ck_assert_int_eq(seconds > 0, _i);
        ASSERT_STAT(test_format("%s.count", row), rows[i].count);
        ASSERT_STAT(test_format("%s.bytes", row), rows[i].bytes);
        ASSERT_STAT(test_format("%s.seconds_per_event", row), seconds / 4);
        ASSERT_STAT(test_format("%s.bytes_per_second", row), _i ? rows[i].bytes / seconds : 0);
    }
    OK(kiln_pipeline_reset(rig.pipeline));
    ASSERT_STAT("kernel.first.affine.seconds", 0);
    ASSERT_STAT("memory.device.peak", 0);
    ASSERT_STAT("memory.device.in.peak", 0);
    rig_finish(rig_submit(0), 0);
    ASSERT_STAT("total.count", 1);
    ASSERT_STAT("upload.in.count", 2);
    rig_close();
}
END_TEST

START_TEST(a_batch_counts_as_its_events)
{
    rig_open("cpu", 1, "timers=on");
    rig_add_line();
    kiln_job *job = rig_begin(0);
    OK(kiln_job_batch(job, 15));
    OK(rig_run(job));
    FAILS(kiln_job_batch(job, 2), KILN_ERR_INVALID, "already collected");
    kiln_job_release(job);
    rig_finish(rig_submit(0), 0);
    ASSERT_STAT("total.count", 16);
    ASSERT_STAT("step.first.count", 2);
    ASSERT_STAT("step.first.seconds_per_event", rig_stat("step.first.seconds") / 16);
    rig_close();
}
END_TEST

static kiln_status hold(kiln_job *job, void *user)
{
    const struct stage *stage = user;
    RETURN_IF(kiln_job_traffic(job, 12345));
    return KILN_JOB_LAUNCH(job, stage->kernel, kiln_grid_blocks(1), &rig.gates[0]);
}

static kiln_status rest(kiln_job *job, void *user)
{
    (void)job, (void)user;
    usleep(50000);
    return KILN_OK;
}

/* Each bound holds however slow the machine is. */
START_TEST(wall_and_cpu_times_lie_between_those_of_the_clocks)
{
    rig_open(DEVICE(_i), 1, "timers=on depth=2");
    rig_add_function("spin", hold, "gate", "");
    rig_add_function("rest", rest, NULL, "");
    rig_add_line();
    const double start = seconds_on(CLOCK_MONOTONIC);
    const double cpu_start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    kiln_job *job = rig_submit(0);
    gate_await(&rig.gates[0], 1);
    const double arrival = seconds_on(CLOCK_MONOTONIC);
    const double cpu_arrival = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    while (seconds_on(CLOCK_PROCESS_CPUTIME_ID) < cpu_arrival + 0.02)
        usleep(1000);
    const double held = seconds_on(CLOCK_MONOTONIC) - arrival;
    gate_open(&rig.gates[0]);
    rig_finish(job, 0);
    const double wall = seconds_on(CLOCK_MONOTONIC) - start;

    ck_assert_double_ge(rig_stat("kernel.spin.gate.seconds"), held);
    ck_assert_double_ge(rig_stat("step.spin.seconds"), rig_stat("kernel.spin.gate.seconds"));
    ck_assert_double_ge(rig_stat("step.rest.seconds"), 0.05);
    ck_assert_double_ge(rig_stat("total.seconds"), rig_stat("step.spin.seconds") + 0.05);
    ck_assert_double_le(rig_stat("total.seconds"), wall);
    ck_assert_double_ge(rig_stat("step.spin.cpu_seconds"), 0.02);
    ck_assert_double_ge(rig_stat("total.cpu_seconds"), rig_stat("step.spin.cpu_seconds"));
    ck_assert_double_le(rig_stat("total.cpu_seconds"),
                        seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_start);
    ASSERT_STAT("kernel.spin.gate.bytes", 12345);
    rig_close();
}
END_TEST

START_TEST(the_table_shows_what_happened)
{
    rig_open("cpu", 1, _i ? "timers=on" : "");
    rig_add_line();
    OK(rig_run(rig_begin(0)));
    const char *text = NULL;
    OK(kiln_pipeline_report(rig.pipeline, OPTIONS("show=memory"), &text));
    ck_assert_str_eq(
        text, "memory                      used           peak       reserved    allocations\n"
              "memory.host                  896            896        1048576              1\n"
              "memory.host.in               448            448\n"
              "memory.host.out              448            448\n"
              "memory.device               1344           1344        1048576              1\n"
              "memory.device.in             448            448\n"
              "memory.device.mid            448            448\n"
              "memory.device.out            448            448\n");
    OK(kiln_pipeline_report(rig.pipeline, NULL, &text));
    ASSERT_CONTAINS(text, "\nkernel.second.affine          1            800");
    ASSERT_CONTAINS(text, "\nmemory.host ");
    ck_assert_ptr_null(strstr(text, "upload.mid"));
    ck_assert_int_eq(strstr(text, "wall ms      CPU ms    us/event        GB/s\n") != NULL, _i);
    rig_close();
}
END_TEST

START_TEST(json_holds_every_statistic_in_any_locale)
{
    rig_open("cpu", 1, "timers=on");
    rig_add_line();
    rig_finish(rig_submit(0), 0);
    const char *text = NULL;
    test_use_decimal_comma();
    OK(kiln_pipeline_report(rig.pipeline, OPTIONS("format=json"), &text));
    json_t *report = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    /* The total, 2 steps, 2 kernels, 3 resources each way, a processor; 2 sides of 4 lines. */
    ck_assert_uint_eq(json_object_size(report), 12 + 8);
    const char *row = NULL;
    json_t *line = NULL;
    json_object_foreach(report, row, line) {
        const char *column = NULL;
        json_t *value = NULL;
        json_object_foreach(line, column, value) {
            ASSERT_STAT(test_format("%s.%s", row, column), json_number_value(value));
        }
    }
    line = json_object_get(report, "upload.in");
    ck_assert_int_eq(json_integer_value(json_object_get(line, "bytes")), N_BYTES);
    json_decref(report);
    OK(kiln_pipeline_report(rig.pipeline, OPTIONS("format=json", "show=timers"), &text));
    ck_assert_ptr_null(strstr(text, "memory"));
    rig_close();
}
END_TEST

/* ---- Debug levels ---- */

static void remember(void *list, kiln_log_level level, const char *message)
{
    const char **text = list;
    if (level == KILN_LOG_DEBUG && !strstr(message, "constant"))
        *text = test_format("%s%s\n", *text, message);
}

START_TEST(level_1_logs_launches_and_transfers)
{
    const char *log = "";
    rig_open("cpu", 1, test_format("debug=%d place=second=host", _i));
    kiln_log_set_callback(remember, &log);
    rig_add_line();
    rig_finish(rig_submit(0), 0);
    ck_assert_str_eq(log, _i ? "job 1: upload `in`, 400 bytes\n"
                               "job 1: launch `affine` in step `first`, on the device\n"
                               "job 1: download `mid`, 400 bytes\n"
                               "job 1: launch `affine` in step `second`, on the host\n"
                             : "");
    rig_close();
}
END_TEST

static kiln_status launch_result;

static kiln_status note_launch_result(kiln_job *job, void *stage)
{
    launch_result = stage_launch(job, stage, IN, OUT);
    return KILN_OK;
}

START_TEST(level_2_gives_the_error_of_a_kernel_at_its_launch)
{
    rig_open(DEVICE(_i), 1, _i / DEVICES ? "debug=2" : "debug=1");
    kiln_step *step = rig_add_function("note", note_launch_result, "affine", "")->step;
    OK(kiln_step_use(step, rig_add_slot(IN, "kind=input"), KILN_READ));
    OK(kiln_step_use(step, rig_add_slot(OUT, ""), KILN_WRITE));
    FAILS(rig_run(rig_begin(-1)), KILN_ERR_KERNEL, "raised error 9");
    ck_assert_int_eq(launch_result, _i / DEVICES ? KILN_ERR_KERNEL : KILN_OK);
    rig_close();
}
END_TEST

START_TEST(level_3_poisons_memory_that_an_earlier_event_wrote)
{
    enum { LARGE = 100000 };
    rig_open(DEVICE(_i), 1, _i / DEVICES ? "debug=3" : "debug=2");
    ((struct unit *)kiln_processor_instance(rig.units, 0))->n = LARGE;
    rig_add_slot(IN, "kind=input");
    rig_add_scaled_slot(OUT, "kind=output");
    rig_add_stage("expand", "expand", IN, OUT);
    kiln_job *job = rig_begin(LARGE);
    OK(rig_run(job));
    kiln_job_release(job);
    job = rig_begin(1);
    OK(rig_run(job));
    const int32_t *out = unit_of(job, 0)->slot[OUT];
    ck_assert_int_eq(out[0], 1);
    assert_ramp(out + 1, LARGE - 1, 2, _i / DEVICES ? 0 : 1, _i / DEVICES ? -1 : 0);
    rig_close();
}
END_TEST

TEST_GROUP(timers)
{
    tcase_add_loop_test(group, kernels_transfers_and_steps_are_counted_and_averaged_until_a_reset,
                        0, 2);
    tcase_add_loop_test(group, wall_and_cpu_times_lie_between_those_of_the_clocks, 0, 2);
    tcase_add_loop_test(group, the_table_shows_what_happened, 0, 2);
    tcase_add_test(group, a_batch_counts_as_its_events);
    tcase_add_test(group, json_holds_every_statistic_in_any_locale);
    tcase_add_loop_test(group, level_1_logs_launches_and_transfers, 0, 2);
    tcase_add_loop_test(group, level_2_gives_the_error_of_a_kernel_at_its_launch, 0, 4);
    tcase_add_loop_test(group, level_3_poisons_memory_that_an_earlier_event_wrote, 0, 4);
}
