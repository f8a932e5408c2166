/* What the conformance suite does not cover, because only a GPU has it. */
#include "tests/cuda/probe.h"

#include <dlfcn.h>
#include <float.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static kiln_device *device;
static kiln_stream *stream;

static void open_gpu(const char *const *options)
{
    OK(kiln_device_open("cuda", options, &device));
    OK(kiln_stream_create(device, &stream));
}

static kiln_kernel *kernel_named(const char *name)
{
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    OK(kiln_program_from_file(device, test_source_path("tests/cuda/kernels/threads.c"), NULL,
                              &program));
    OK(kiln_specialize(program, name, NULL, 0, &kernel));
    kiln_program_destroy(program);
    return kernel;
}

static void *zeros(size_t bytes)
{
    void *memory = NULL;
    OK(kiln_malloc(device, bytes, &memory));
    OK(kiln_zero(stream, memory, bytes));
    return memory;
}

static void download(void *dst, const void *src, size_t bytes)
{
    OK(kiln_copy_to_host(stream, dst, src, bytes));
    OK(kiln_stream_sync(stream));
}

static int64_t statistic(const char *name)
{
    int64_t value = -1;
    OK(kiln_device_stat(device, name, &value));
    return value;
}

static void check_loops(kiln_kernel *loops, kiln_grid grid, int64_t ny, int64_t nx)
{
    static int32_t got[3001];
    int32_t *visits = zeros(sizeof got);
    OK(KILN_LAUNCH(stream, loops, grid, visits, ny, nx));
    download(got, visits, sizeof got);
    for (int64_t i = 0; i < 3001; i++)
        if (got[i] != (ny > 0 && i < ny * nx ? 3 : 0))
            ck_abort_msg("%d threads, %jd by %jd: [%jd] is %d", grid.threads, ny, nx, i, got[i]);
}

START_TEST(blocks_of_any_size_share_loops_and_meet_in_collectives)
{
    static const int32_t sizes[] = {1, 5, 32, 48, 100, 256, 1023, 1024};
    static const int64_t shapes[][2] = {{0, 5},   {5, 0},    {-2, -2},  {1, 1},   {3000, 1},
                                        {90, 33}, {2, 1025}, {11, 256}, {400, 7}, {1, 3000}};
    open_gpu(NULL);
    kiln_kernel *collectives = kernel_named("collectives");
    kiln_kernel *loops = kernel_named("loops");
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const kiln_grid grid = {.blocks = 7, .threads = sizes[i]};
        OK(KILN_LAUNCH(stream, collectives, grid));
        for (size_t j = 0; j < sizeof shapes / sizeof *shapes; j++)
            check_loops(loops, grid, shapes[j][0], shapes[j][1]);
    }
    OK(KILN_LAUNCH(stream, kernel_named("full_tile"), kiln_grid_auto(), 4321));
    OK(kiln_stream_sync(stream));
    FAILS(KILN_LAUNCH(stream, collectives, ((kiln_grid){.threads = 1025})), KILN_ERR_INVALID,
          "1 to 1024 threads");
}
END_TEST

START_TEST(maths_is_cs_and_atomic_sums_keep_subnormals)
{
    open_gpu(NULL);
    float *sum = zeros(sizeof *sum);
    float got = 0;
    OK(KILN_LAUNCH(stream, kernel_named("as_in_c"), ((kiln_grid){.blocks = 2}), sum, 2));
    download(&got, sum, sizeof got);
    ck_assert(got == 512 * FLT_TRUE_MIN);
}
END_TEST

START_TEST(a_fault_names_the_kernels_in_flight_and_is_permanent)
{
    open_gpu(NULL);
    kiln_kernel *store = kernel_named("store");
    kiln_event *event = NULL;
    OK(kiln_event_create(device, &event));
    OK(KILN_LAUNCH(stream, kernel_named("collectives"), kiln_grid_blocks(1)));
    OK(kiln_stream_sync(stream));
    OK(KILN_LAUNCH(stream, store, kiln_grid_blocks(1), zeros(4), INT64_C(1) << 44));
    FAILS(kiln_stream_sync(stream), KILN_ERR_DEVICE, "in flight: `store`");
    ck_assert_ptr_null(strstr(kiln_last_error(), "collectives"));
    FAILS(kiln_device_sync(device), KILN_ERR_DEVICE, "`store`");
    FAILS(kiln_event_record(event, stream), KILN_ERR_DEVICE, "`store`");
    FAILS(kiln_malloc(device, 4, &(void *){NULL}), KILN_ERR_DEVICE, "`store`");
    FAILS(KILN_LAUNCH(stream, store, kiln_grid_blocks(1), NULL, 0), KILN_ERR_DEVICE, "`store`");
    kiln_device_close(device);
    kiln_kernel_destroy(store);
    kiln_event_destroy(event);
    kiln_stream_destroy(stream);
    FAILS(kiln_device_open("cuda", NULL, &device), KILN_ERR_DEVICE, "lost");
}
END_TEST

/* As another library would, with the driver's own calls. */
static int call_driver(const char *name, void *first, uintptr_t second, uintptr_t third)
{
    void *symbol = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
    int (*function)(void *, uintptr_t, uintptr_t) = NULL;
    memcpy(&function, &symbol, sizeof symbol);
    ck_assert(function != NULL);
    return function(first, second, third);
}
#define DRIVER(name, first, second, third)                                                         \
    ck_assert_int_eq(call_driver(name, (void *)(first), second, third), 0)

START_TEST(memory_of_other_libraries_is_taken_and_their_context_is_left_alone)
{
    open_gpu(NULL);
    kiln_kernel *store = kernel_named("store");
    void *context = &context;
    DRIVER("cuCtxGetCurrent", &context, 0, 0);
    ck_assert_ptr_null(context);
    DRIVER("cuDevicePrimaryCtxRetain", &context, 0, 0);
    DRIVER("cuCtxSetCurrent", context, 0, 0);
    int32_t *foreign = NULL;
    int32_t *pinned = NULL;
    DRIVER("cuMemAlloc_v2", &foreign, sizeof(int32_t[3]), 0);
    DRIVER("cuMemAllocHost_v2", &pinned, sizeof(int32_t[4]), 0);
    DRIVER("cuMemsetD32_v2", foreign, 5, 3); /* on the default stream */

    OK(KILN_LAUNCH(stream, store, kiln_grid_blocks(1), foreign, 1));
    OK(KILN_LAUNCH(stream, store, kiln_grid_blocks(1), pinned, 3));
    download(pinned, foreign, sizeof(int32_t[3]));
    ck_assert_mem_eq(pinned, ((int32_t[]){5, 7, 5, 7}), sizeof(int32_t[4]));
    FAILS(kiln_zero(stream, foreign + 1, sizeof(int32_t[3])), KILN_ERR_INVALID, "out of bounds");
    FAILS(kiln_copy_to_host(stream, foreign, zeros(4), 4), KILN_ERR_INVALID, "direction");
    FAILS(kiln_zero(stream, pinned, 4), KILN_ERR_INVALID, "not device memory");
    FAILS(kiln_free(device, foreign), KILN_ERR_INVALID, "kiln_malloc");
}
END_TEST

START_TEST(a_copy_may_start_in_registered_memory_and_end_outside_it)
{
    static int32_t host[4096];
    static int32_t back[4096];
    open_gpu(NULL);
    host[0] = 1;
    host[4095] = 2;
    OK(kiln_host_register(device, host, 64));
    OK(kiln_host_register(device, back + 100, 64));
    int32_t *buffer = zeros(sizeof host);
    OK(kiln_copy_to_device(stream, buffer, host, sizeof host));
    download(back, buffer, sizeof back);
    ck_assert_mem_eq(back, host, sizeof host);
}
END_TEST

START_TEST(a_range_stays_pinned_until_the_last_device_lets_go)
{
    static int32_t host[2];
    open_gpu(NULL);
    kiln_device *other = NULL;
    OK(kiln_device_open("cuda", NULL, &other));
    OK(kiln_host_register(other, host, sizeof host));
    FAILS(kiln_host_register(device, host, sizeof *host), KILN_ERR_INVALID, "already pinned");
    OK(kiln_host_register(device, host, sizeof host));
    kiln_device_close(other);
    OK(KILN_LAUNCH(stream, kernel_named("store"), kiln_grid_blocks(1), host, 1));
    OK(kiln_host_unregister(device, host));
    ck_assert_int_eq(host[1], 7);
    OK(kiln_host_register(device, host, sizeof *host));
}
END_TEST

START_TEST(what_kiln_build_made_without_the_gpu_is_found_by_it)
{
    setenv("KILN_CACHE_DIR", "cache", 1);
    const char *kiln = test_build_path("kiln");
    const char *architecture = strstr(RUN(kiln, "info").out, "(sm_");
    ck_assert_ptr_nonnull(architecture);
    architecture = test_format("%.*s", (int)strcspn(architecture + 1, ")"), architecture + 1);
    const struct test_run run = RUN(kiln, "build", test_source_path("tests/cuda/kernels/threads.c"),
                                    "store", "--device", "cuda", "--arch", architecture);
    ck_assert_msg(run.status == 0, "%s", run.err);
    open_gpu(OPTIONS(_i ? "rtc=off" : "cache_miss=error"));
    int32_t *out = zeros(sizeof *out);
    int32_t got = 0;
    kernel_named("store");
    OK(KILN_LAUNCH(stream, kernel_named("store"), kiln_grid_blocks(1), out, 0));
    download(&got, out, sizeof got);
    ck_assert_int_eq(got, 7);
    ck_assert_int_eq(statistic("compiles.native") + statistic("cache.misses"), 0);
    ck_assert_int_eq(statistic("cache.disk.hits"), 1);
    ck_assert_int_eq(statistic("cache.memory.hits"), 1);
}
END_TEST

START_TEST(what_a_gpu_cannot_do_is_refused_with_the_cause)
{
    open_gpu(NULL);
    kiln_kernel *store = kernel_named("store");
    OK(kiln_device_set(device, "rtc=tcc"));
    FAILS(KILN_LAUNCH(stream, store, kiln_grid_auto(), NULL, 0), KILN_ERR_UNAVAILABLE, "rtc=tcc");
    OK(kiln_device_set(device, "rtc=off"));
    const kiln_grid other_shape = {.blocks = 1, .threads = 7};
    FAILS(KILN_LAUNCH(stream, store, other_shape, NULL, 0), KILN_ERR_UNAVAILABLE, "rtc=off");
    FAILS(kiln_device_open("cuda:63", NULL, &(kiln_device *){NULL}), KILN_ERR_UNAVAILABLE,
          "GPU 63");
    const pid_t child = fork();
    if (child == 0) {
        FAILS(kiln_stream_sync(stream), KILN_ERR_DEVICE, "fork");
        FAILS(kiln_device_open("cuda", NULL, &device), KILN_ERR_UNAVAILABLE, "fork");
        _exit(42);
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, W_EXITCODE(42, 0));
}
END_TEST

TEST_GROUP(gpu)
{
    ADD_UNLESS(gpu_absence(), blocks_of_any_size_share_loops_and_meet_in_collectives, 1);
    ADD_UNLESS(gpu_absence(), maths_is_cs_and_atomic_sums_keep_subnormals, 1);
    ADD_UNLESS(gpu_absence(), a_fault_names_the_kernels_in_flight_and_is_permanent, 1);
    ADD_UNLESS(gpu_absence(), memory_of_other_libraries_is_taken_and_their_context_is_left_alone,
               1);
    ADD_UNLESS(gpu_absence(), a_copy_may_start_in_registered_memory_and_end_outside_it, 1);
    ADD_UNLESS(gpu_absence(), a_range_stays_pinned_until_the_last_device_lets_go, 1);
    ADD_UNLESS(gpu_absence(), what_kiln_build_made_without_the_gpu_is_found_by_it, 2);
    ADD_UNLESS(gpu_absence(), what_a_gpu_cannot_do_is_refused_with_the_cause, 1);
}
