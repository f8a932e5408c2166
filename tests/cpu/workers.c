/* The pool of workers, through the public calls. */
#include "tests/support/rig.h"

#include <pthread.h>
#include <stdlib.h>

#define MAX_BLOCKS 600
#define STREAMS 3

/* Each block adds 1 to its own count, the costly one slowly. A launch that started before the last
 * had ended would see another count than `round`. */
static const char counting[] =
    "KILN_KERNEL(k, KILN_INOUT(int64_t, counts), KILN_VAL(int64_t, round), KILN_VAL(int, costly),"
    "            KILN_VAL(int, cost))\n"
    "{\n"
    "    for (volatile int i = 0; kiln_block_id() == costly && i < cost; i++) {}\n"
    "    const int64_t blocks = kiln_block_count(), other = (kiln_block_id() + blocks / 2) % "
    "blocks;\n"
    "    int64_t *last = counts + round % 2 * 600, *next = counts + (round + 1) % 2 * 600;\n"
    "    if (last[other] != round || next[kiln_block_id()] == round + 1)\n"
    "        kiln_raise(1, round, last[other], blocks);\n"
    "    next[kiln_block_id()] = round + 1;\n"
    "}\n";

struct user {
    pthread_t thread;
    kiln_stream *stream;
    kiln_kernel *kernel;
    int64_t *counts;
    uint64_t seed;
};

/* Runs of equal launches, so that the executor learns their cost, with a surprise now and then. */
static void *launch_at_random(void *context)
{
    struct user *user = context;
    for (int run = 0; run < 40; run++) {
        const int64_t blocks = 1 + (int64_t)(test_random(&user->seed) % (run % 2 ? MAX_BLOCKS : 9));
        const uint64_t sync_period = 1 + test_random(&user->seed) % 3 * 10;
        OK(kiln_zero(user->stream, user->counts, sizeof(int64_t[2][MAX_BLOCKS])));
        for (int64_t round = 0; round < 100; round++) {
            const uint64_t chance = test_random(&user->seed);
            OK(KILN_LAUNCH(user->stream, user->kernel, kiln_grid_blocks(blocks), user->counts,
                           round, (int)(chance % (uint64_t)blocks), chance % 31 ? 0 : 100000));
            if ((uint64_t)round % sync_period == 0)
                OK(kiln_stream_sync(user->stream));
            if (chance % 97 == 0)
                usleep(400); /* the workers go to sleep */
        }
        int64_t counts[MAX_BLOCKS], wrong = 0;
        OK(kiln_copy_to_host(user->stream, counts, user->counts, sizeof counts));
        OK(kiln_stream_sync(user->stream));
        for (int64_t block = 0; block < MAX_BLOCKS; block++)
            wrong += counts[block] != (block < blocks ? 100 : 0);
        ck_assert_int_eq(wrong, 0);
    }
    return NULL;
}

static const char *const threads[] = {"threads=1", "threads=2", "threads=all", "threads=5",
                                      "threads=64"};

START_TEST(launches_of_any_cost_stay_in_order_and_run_each_block_once)
{
    struct rig rig = rig_open(OPTIONS("rtc=tcc", threads[_i / 2]));
    kiln_kernel *kernel = rig_kernel(&rig, counting, -1);
    struct user users[STREAMS];
    const int count = _i % 2 ? STREAMS : 1;
    for (int i = 0; i < count; i++) {
        users[i] = (struct user){.kernel = kernel, .seed = (uint64_t)(_i * STREAMS + i)};
        OK(kiln_stream_create(rig.device, &users[i].stream));
        OK(kiln_malloc(rig.device, sizeof(int64_t[2][MAX_BLOCKS]), (void **)&users[i].counts));
        ck_assert_int_eq(pthread_create(&users[i].thread, NULL, launch_at_random, &users[i]), 0);
    }
    for (int i = 0; i < count; i++) {
        pthread_join(users[i].thread, NULL);
        kiln_stream_destroy(users[i].stream);
    }
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

/* One block waits for the last of its own share, which only a thief can then run. */
START_TEST(blocks_behind_a_stuck_one_are_stolen)
{
    struct rig rig = rig_open(OPTIONS("rtc=tcc", "threads=2"));
    kiln_kernel *kernel =
        rig_kernel(&rig,
                   "KILN_KERNEL(k, KILN_INOUT(int64_t, out), KILN_VAL(int, stuck))\n"
                   "{\n"
                   "    if (kiln_block_id() == stuck + 31) ((volatile int64_t *)out)[0] = 1;\n"
                   "    while (kiln_block_id() == stuck && !((volatile int64_t *)out)[0]) {}\n"
                   "}\n",
                   -1);
    OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(64), rig.out, 32 * _i));
    OK(kiln_stream_sync(rig.stream));
    ck_assert_int_eq(rig.out[0], 1);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

/* A thread that naps, or spins and yields, is switched out again and again. */
static const char *switches_of_sleeping_workers(void)
{
    const char *script = test_format("cat $(grep -l kiln-worker /proc/%d/task/*/status) |"
                                     "grep -e '^State' -e ctxt_switches",
                                     getpid());
    const char *state = RUN("sh", "-c", script).out;
    return strstr(state, "(sleeping)") && !strstr(state, "(running)") ? state : NULL;
}

static bool all_workers_stay_asleep(void)
{
    const char *before = switches_of_sleeping_workers();
    usleep(20000);
    const char *after = switches_of_sleeping_workers();
    return before && after && strcmp(before, after) == 0;
}

START_TEST(idle_workers_sleep)
{
    struct rig rig = rig_open(OPTIONS("rtc=tcc", threads[_i]));
    kiln_kernel *kernel =
        rig_kernel(&rig, "KILN_KERNEL(k) { for (volatile int i = 0; i < 1000; i++) {} }", -1);
    for (int i = 0; i < 50; i++)
        OK(kiln_launch(rig.stream, kernel, kiln_grid_auto(), NULL, 0));
    OK(kiln_stream_sync(rig.stream));
    AWAIT(all_workers_stay_asleep());
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

TEST_GROUP(workers)
{
    const int counts = sizeof threads / sizeof *threads;
    tcase_add_loop_test(group, launches_of_any_cost_stay_in_order_and_run_each_block_once, 0,
                        2 * counts);
    tcase_add_loop_test(group, idle_workers_sleep, 0, counts);
    tcase_add_loop_test(group, blocks_behind_a_stuck_one_are_stolen, 0, 2);
}
