/* Each request for a resource is refused in turn. The call that needed it does without, or says
 * what ran out and works when it is made again. Nothing is left behind. */
#include "base/error.h"
#include "tests/guest/stay.h"
#include "tests/support/shortage.h"
#include "tests/support/usage.h"

#include <jansson.h>
#include <sys/resource.h>

static bool may_fail;

static bool is_the_first_lack_of_memory(kiln_status status)
{
    const bool first = shortage_end() && may_fail;
    may_fail = false;
    return first && status == KILN_ERR_NO_MEMORY &&
           (strstr(kiln_last_error(), "memory") || strstr(kiln_last_error(), "thread"));
}

static const struct trial {
    const char *device;
    enum resource resource;
    bool warm, lasting;
    long least_requests;
} trials[] = {
    {"cpu", RESOURCE_HEAP, false, false, 300},   {"host", RESOURCE_HEAP, true, true, 200},
    {"cpu", RESOURCE_MAPPINGS, false, false, 4}, {"host", RESOURCE_MAPPINGS, true, true, 3},
    {"cpu", RESOURCE_THREADS, false, false, 5},  {"host", RESOURCE_THREADS, false, true, 4},
};

static void assert_nothing_is_left(struct usage before)
{
    ck_assert_int_eq(usage_now().descriptors, before.descriptors);
    AWAIT(usage_now().threads <= before.threads); /* a joined thread is listed a moment longer */
}

START_TEST(each_allocation_mapping_and_thread_is_refused_in_turn)
{
    const struct trial *trial = &trials[_i];
    struct job job = {.device = trial->device,
                      .untraced = trial->resource == RESOURCE_HEAP,
                      .may_retry = is_the_first_lack_of_memory};
    stay_run(&job);
    const struct usage before = usage_now();
    long granted = 0;
    for (bool refused = true; refused; granted++) {
        if (!trial->warm)
            stay_empty_cache();
        may_fail = true;
        shortage_begin(trial->resource, granted, trial->lasting);
        job_run(&job);
        refused = shortage_end();
        ck_assert_msg(!*job.failure, "after %ld requests, %s", granted, job.failure);
        assert_nothing_is_left(before);
    }
    ck_assert_int_gt(granted, trial->least_requests);
}
END_TEST

/* Each event of a trace takes dozens of allocations, so this has a shorter job. */
START_TEST(a_trace_stays_valid_whichever_allocation_is_refused)
{
    long granted = 0;
    for (bool refused = true; refused; granted++) {
        kiln_device *device = NULL;
        OK(kiln_device_open("host", OPTIONS("trace=trace.json"), &device));
        shortage_begin(RESOURCE_HEAP, granted, false);
        const kiln_status status = kiln_device_sync(device);
        kiln_device_close(device);
        refused = shortage_end();
        OK(status);
        json_auto_t *events = json_load_file("trace.json", 0, NULL);
        ck_assert_msg(json_is_array(events), "after %ld requests", granted);
        test_remove("trace.json");
    }
    ck_assert_int_gt(granted, 30);
}
END_TEST

/* One block writes a cell, and then two race for it. */
static kiln_status race(kiln_stream *stream, kiln_kernel *kernel, void *cell, int *syncs)
{
    for (*syncs = 0; *syncs < 2; ++*syncs) {
        TRY(KILN_LAUNCH(stream, kernel, kiln_grid_blocks(1 + *syncs), cell));
        TRY(kiln_stream_sync(stream));
    }
    return KILN_OK;
}

START_TEST(the_checking_device_neither_misses_nor_invents_a_hazard_for_lack_of_memory)
{
    static const char source[] = "KILN_KERNEL(k, KILN_OUT(int64_t, out))"
                                 "{ KILN_ONCE { *out = kiln_block_id(); } }";
    long granted = -1; /* the first round fills the cache */
    for (bool refused = true; refused; granted++) {
        kiln_device *device = NULL;
        kiln_stream *stream = NULL;
        kiln_program *program = NULL;
        kiln_kernel *kernel = NULL;
        void *cell = NULL;
        int syncs = 0;
        shortage_begin(RESOURCE_HEAP, granted, false);
        kiln_status status =
            kiln_device_open("cpu", OPTIONS("check=on", "cc=cc", "cache_dir=cache"), &device);
        status = status ? status : kiln_stream_create(device, &stream);
        status = status ? status : kiln_malloc(device, sizeof(int64_t), &cell);
        status = status ? status : kiln_program_from_source(device, "k.c", source, NULL, &program);
        status = status ? status : kiln_specialize(program, "k", NULL, 0, &kernel);
        status = status ? status : race(stream, kernel, cell, &syncs);
        kiln_kernel_destroy(kernel);
        kiln_program_destroy(program);
        kiln_stream_destroy(stream);
        kiln_device_close(device);
        refused = shortage_end() || granted < 0;
        ck_assert_msg(
            status == KILN_ERR_HAZARD ? syncs == 1 : status == KILN_ERR_NO_MEMORY && refused,
            "after %ld requests, %s: %s", granted, kiln_status_name(status), kiln_last_error());
    }
    ck_assert_int_gt(granted, 200);
}
END_TEST

/* These are made once in a process, so each round is a process of its own. */
START_TEST(the_first_mappings_of_a_process_are_refused_in_turn)
{
    may_fail = true;
    shortage_begin(RESOURCE_MAPPINGS, _i, false);
    stay_run(&(struct job){.may_retry = is_the_first_lack_of_memory});
    ck_assert(shortage_end());
}
END_TEST

static struct rlimit usual_descriptors;

static bool is_the_first_lack_of_descriptors(kiln_status status)
{
    const bool first = may_fail;
    may_fail = false;
    setrlimit(RLIMIT_NOFILE, &usual_descriptors);
    return first && status != KILN_ERR_COMPILE && strstr(kiln_last_error(), "Too many open files");
}

START_TEST(descriptors_run_out_at_each_point_in_turn)
{
    struct job job = {.may_retry = is_the_first_lack_of_descriptors};
    getrlimit(RLIMIT_NOFILE, &usual_descriptors);
    stay_run(&job);
    const struct usage before = usage_now();
    int failures = 0;
    for (rlim_t limit = 3; limit < (rlim_t)before.descriptors + 16; limit++) {
        if (_i == 0)
            stay_empty_cache();
        may_fail = true;
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, usual_descriptors.rlim_max});
        job_run(&job);
        setrlimit(RLIMIT_NOFILE, &usual_descriptors);
        ck_assert_msg(!*job.failure, "with %d descriptors, %s", (int)limit, job.failure);
        failures += !may_fail;
        assert_nothing_is_left(before);
    }
    ck_assert_int_gt(failures, 3);
    ck_assert(may_fail);
}
END_TEST

TEST_GROUP(exhaustion)
{
    tcase_add_checked_fixture(group, stay_prepare, NULL);
    tcase_add_loop_test(group, each_allocation_mapping_and_thread_is_refused_in_turn, 0,
                        sizeof trials / sizeof *trials);
    tcase_add_test(group, a_trace_stays_valid_whichever_allocation_is_refused);
    tcase_add_test(group,
                   the_checking_device_neither_misses_nor_invents_a_hazard_for_lack_of_memory);
    tcase_add_loop_test(group, the_first_mappings_of_a_process_are_refused_in_turn, 0, 7);
    tcase_add_loop_test(group, descriptors_run_out_at_each_point_in_turn, 0, 2);
}
