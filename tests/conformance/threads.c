/* The application's threads, and the device's. */
#include "tests/conformance/harness.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

static void *sync_stream(void *on)
{
    OK(kiln_stream_sync(on));
    return NULL;
}

static void *sync_device(void *unused)
{
    OK(kiln_device_sync(device));
    return unused;
}

TEST(one_threads_sync_does_not_block_anothers_calls, ASYNCHRONOUS)
{
    int64_t *cell = new_cell();
    kiln_stream *held = new_stream();
    struct gate *gate = hold(held);
    const pthread_t waiters[] = {start_thread(sync_stream, held, 0),
                                 start_thread(sync_device, NULL, 0)};
    await_arrivals(gate, 1);
    for (int i = 0; i < 200; i++) {
        append(held, cell, 0);
        int64_t *own = new_cell();
        append(stream, own, 5);
        ck_assert_int_eq(read_cell(own), 5);
        OK(kiln_free(device, own));
    }
    append(held, cell, 1);
    release(gate);
    for (size_t i = 0; i < COUNT(waiters); i++)
        pthread_join(waiters[i], NULL);
    OK(kiln_stream_sync(held));
    ck_assert_int_eq(read_cell(cell), 1);
}

TEST(the_blocks_of_one_launch_run_on_all_threads_at_once, ASYNCHRONOUS | ON_CPU)
{
    struct gate *gate = new_gate();
    OK(KILN_LAUNCH(stream, step_kernel(), kiln_grid_blocks(9), gate, NULL, 0, 0));
    await_arrivals(gate, 4);
    OK(kiln_device_set(device, "timeout=0.02"));
    FAILS(kiln_stream_sync(stream), KILN_ERR_TIMEOUT, "`step`");
    ck_assert_int_eq(__atomic_load_n(&gate->arrivals, __ATOMIC_RELAXED), 4);
    OK(kiln_device_set(device, "timeout=none"));
    release(gate);
    OK(kiln_stream_sync(stream));
    ck_assert_int_eq(gate->arrivals, 9);
}

TEST(a_producer_far_ahead_waits_and_nothing_is_lost, ASYNCHRONOUS)
{
    kiln_kernel *kernel = step_kernel();
    struct gate *counter = new_gate();
    release(counter);
    struct gate *gate = hold(stream);
    OK(kiln_device_set(device, "timeout=0.01"));
    int queued = 0;
    while (queued < 1000000 &&
           KILN_LAUNCH(stream, kernel, ONE_BLOCK, counter, NULL, 0, 0) == KILN_OK)
        queued++;
    FAILS(kiln_event_record(new_event(), stream), KILN_ERR_TIMEOUT, "nothing was queued");
    ck_assert_int_ge(queued, backend->traits & ON_CPU ? 1000 : 800);
    OK(kiln_device_set(device, "timeout=none"));
    release(gate);
    for (int i = 0; i < 20000; i++)
        OK(KILN_LAUNCH(stream, kernel, ONE_BLOCK, counter, NULL, 0, 0));
    OK(kiln_stream_sync(stream));
    ck_assert_int_eq(counter->arrivals, queued + 20000);
    ck_assert_int_eq(statistic("launches"), 1 + queued + 20000);
}

struct usage {
    int64_t microseconds, switches;
};

static struct usage usage_so_far(void)
{
    struct rusage all;
    getrusage(RUSAGE_SELF, &all);
    const int64_t seconds = all.ru_utime.tv_sec + all.ru_stime.tv_sec;
    return (struct usage){seconds * 1000000 + all.ru_utime.tv_usec + all.ru_stime.tv_usec,
                          all.ru_nvcsw};
}

static struct usage usage_of_a_nap(void)
{
    const struct usage before = usage_so_far();
    usleep(200000);
    const struct usage after = usage_so_far();
    return (struct usage){after.microseconds - before.microseconds,
                          after.switches - before.switches};
}

/* A thread that spins or polls fails every try; one that is only late to sleep does not. The
 * baseline has no device, but may have a sanitizer's threads. */
TEST(an_idle_device_uses_no_cpu, ON_CPU)
{
    close_device();
    const struct usage baseline = usage_of_a_nap();
    reopen(NULL);
    OK(KILN_LAUNCH(stream, step_kernel(), kiln_grid_auto(), NULL, NULL, 0, 0));
    OK(kiln_stream_sync(stream));
    bool quiet = false;
    for (int tries = 0; tries < 20 && !quiet; tries++) {
        const struct usage idle = usage_of_a_nap();
        quiet = idle.microseconds < baseline.microseconds + 2000 &&
                idle.switches <= baseline.switches + 3;
    }
    ck_assert(quiet);
}

TEST(a_one_cpu_mask_gives_one_worker, ON_CPU)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    reopen(OPTIONS("threads=all"));
    ck_assert_int_eq(statistic("threads"), 1);
    int64_t *cell = new_cell();
    OK(KILN_LAUNCH(stream, step_kernel(), kiln_grid_blocks(5), NULL, cell, 1, 0));
    ck_assert_int_eq(read_cell(cell), 11111);
}

static void compile_and_run(int value)
{
    static const char source[] = "#include <kiln/kernel.h>\nKILN_PARAMS(KILN_SCALAR(int, n, 0))\n"
                                 "KILN_KERNEL(k) { kiln_raise(KILN_PARAM(n) * 3, 0, 0, 0); }";
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    kiln_stream *own = NULL;
    OK(kiln_program_from_source(device, NULL, source, NULL, &program));
    OK(kiln_specialize(program, "k", PARAMS(kiln_param_int("n", value)), &kernel));
    kiln_program_destroy(program);
    OK(kiln_stream_create(device, &own));
    OK(KILN_LAUNCH(own, kernel, ONE_BLOCK));
    kiln_kernel_destroy(kernel);
    FAILS(kiln_stream_sync(own), KILN_ERR_KERNEL, "`k`");
    assert_raised(value * 3);
    kiln_stream_destroy(own);
}

static void compile_the_same(int index)
{
    (void)index;
    compile_and_run(99);
}

TEST(ten_threads_compile_at_once_and_the_same_kernel_only_once, FROM_SOURCE)
{
    reopen(OPTIONS("cache_dir=off"));
    const char *compiles = mode->first_tier == KILN_TIER_TCC ? "compiles.tcc" : "compiles.native";
    run_threads(compile_the_same, 10);
    ck_assert_int_eq(statistic(compiles), 1);
    run_threads(compile_and_run, 10);
    ck_assert_int_eq(statistic(compiles), 11);
}

enum { ROUNDS = 1500, USERS = 6 };
static kiln_kernel *shared_kernel;
static kiln_event *shared_event;
static struct gate *shared_counter;

static void use_shared_handles(int index)
{
    uint64_t seed = (uint64_t)index;
    for (int round = 0; round < ROUNDS; round++) {
        kiln_stream *own = NULL;
        void *buffer = NULL;
        OK(kiln_stream_create(device, &own));
        OK(kiln_malloc(device, 8, &buffer));
        kiln_stream *on = test_random(&seed) % 2 ? own : stream;
        OK(kiln_stream_wait(on, &shared_event, 1));
        OK(kiln_zero(on, buffer, 8));
        OK(KILN_LAUNCH(on, shared_kernel, kiln_grid_blocks(3), shared_counter, NULL, 0, 0));
        OK(kiln_event_record(shared_event, on));
        OK(kiln_free(device, buffer));
        const uint64_t choice = test_random(&seed) % 8;
        if (choice < 3)
            OK(choice == 0   ? kiln_stream_sync(on)
               : choice == 1 ? kiln_event_sync(shared_event)
                             : kiln_device_sync(device));
        kiln_stream_destroy(own);
    }
}

TEST(threads_share_a_stream_an_event_and_a_kernel, EVERYWHERE)
{
    reopen(OPTIONS("threads=2", "memory_limit=256"));
    shared_kernel = step_kernel();
    shared_event = new_event();
    shared_counter = new_gate();
    release(shared_counter);
    run_threads(use_shared_handles, USERS);
    OK(kiln_device_sync(device));
    ck_assert_int_eq(shared_counter->arrivals, 3 * ROUNDS * USERS);
}
