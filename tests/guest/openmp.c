/* Kiln beside an OpenMP run time that binds threads, as it does on most clusters. */
#include "tests/support/rig.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>

static const char *const bindings[][2] = {
    {"OMP_PROC_BIND", "true"}, {"OMP_PROC_BIND", "spread"}, {"OMP_PLACES", "threads"}};

static int own_cpus(void)
{
    cpu_set_t mask;
    ck_assert_int_eq(sched_getaffinity(0, sizeof mask, &mask), 0);
    return CPU_COUNT(&mask);
}

static void keep_to_one_cpu(void)
{
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET((size_t)sched_getcpu(), &mask);
    ck_assert_int_eq(sched_setaffinity(0, sizeof mask, &mask), 0);
}

/* libgomp binds the thread that loads it. */
static void load_openmp(int binding)
{
    setenv(bindings[binding][0], bindings[binding][1], 1);
    ck_assert_ptr_nonnull(dlopen("libgomp.so.1", RTLD_NOW));
    ck_assert_int_eq(own_cpus(), 1);
}

static int64_t default_threads(void)
{
    struct rig rig = rig_open(NULL);
    const int64_t threads = rig_stat(&rig, "threads");
    rig_close(&rig);
    return threads;
}

/* The CPUs that a device's worker may run on. */
static const char *worker_masks(void)
{
    struct rig rig = rig_open(OPTIONS("threads=1"));
    const char *workers = test_format("grep -l kiln-worker /proc/%d/task/*/status", getpid());
    AWAIT(RUN("sh", "-c", workers).status == 0);
    const char *masks =
        RUN("sh", "-c", test_format("grep -h Cpus_allowed_list $(%s) | sort -u", workers)).out;
    rig_close(&rig);
    return masks;
}

START_TEST(workers_get_the_cores_of_the_process_and_the_caller_stays_bound)
{
    const int64_t threads = default_threads();
    const char *masks = worker_masks();
    load_openmp(_i);
    ck_assert_int_eq(default_threads(), threads);
    ck_assert_str_eq(worker_masks(), masks);
    ck_assert_int_eq(own_cpus(), 1);
}
END_TEST

/* As taskset and an MPI launcher do, before the program starts. */
START_TEST(a_binding_of_the_whole_process_still_holds)
{
    keep_to_one_cpu();
    const char *masks = worker_masks();
    load_openmp(_i);
    ck_assert_int_eq(default_threads(), 1);
    ck_assert_str_eq(worker_masks(), masks);
}
END_TEST

TEST_GROUP(openmp)
{
    const int count = sizeof bindings / sizeof *bindings;
    tcase_add_loop_test(group, workers_get_the_cores_of_the_process_and_the_caller_stays_bound, 0,
                        count);
    tcase_add_loop_test(group, a_binding_of_the_whole_process_still_holds, 0, count);
}
