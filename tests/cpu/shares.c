/* Dealing and stealing, on more runners than a small machine's executor would use. */
#include "src/cpu/shares.h"
#include "tests/support/test.h"

#include <pthread.h>
#include <stdlib.h>

#define MAX_RUNNERS 24
#define MAX_BLOCKS 5000

static struct share shares[MAX_RUNNERS];
static struct op op;
static struct deal deal = {.shares = shares};
static atomic_int runs[MAX_BLOCKS];
static int64_t ran_in_order[MAX_BLOCKS];
static atomic_int ran;

static void note_blocks(const struct kiln_block_ *launch, const void *args, int64_t first,
                        int64_t end)
{
    (void)launch, (void)args;
    for (int64_t block = first; block < end; block++) {
        runs[block]++;
        ran_in_order[ran++ % MAX_BLOCKS] = block;
    }
}

static void plan(int64_t done, int64_t blocks, struct estimate estimate)
{
    op = (struct op){.kind = OP_LAUNCH, .blocks = blocks, .blocks_done = done};
    op.launch.dispatch.entry = note_blocks;
    op.launch.grid.kiln_sink = &op;
    deal.number++;
    deal_plan(&deal, &op, estimate, MAX_RUNNERS);
    ran = 0;
    for (int64_t block = 0; block < blocks; block++)
        runs[block] = 0;
}

struct runner {
    pthread_t thread;
    int share;
    enum thieving thieving;
    struct effort effort;
};

static void *run(void *context)
{
    static const atomic_int none;
    struct runner *runner = context;
    struct deal own = deal;
    own.share = (int16_t)runner->share;
    own.thieving = (uint8_t)runner->thieving;
    deal_run(&own, &(struct interruption){&none, &none, 0}, &runner->effort);
    return NULL;
}

START_TEST(each_block_runs_once_whatever_the_estimate_and_whoever_comes)
{
    uint64_t seed = 11;
    for (int round = 0; round < 300; round++) {
        const int64_t blocks = 1 + (int64_t)(test_random(&seed) % (round % 2 ? MAX_BLOCKS : 40));
        const int64_t done = round % 5 ? 0 : (int64_t)(test_random(&seed) % (uint64_t)blocks);
        const float time = round % 7 ? (float)(1U << test_random(&seed) % 20) : 0;
        plan(done, blocks,
             (struct estimate){.width = 1 + (int)(test_random(&seed) % MAX_RUNNERS),
                               .block_time = time,
                               .slowest_block_time = time});
        /* Some shares get no runner, and are left to the last, who takes all that is left. */
        struct runner runners[MAX_RUNNERS];
        const int count = 1 + (int)(test_random(&seed) % (uint64_t)deal.width);
        for (int i = 0; i < count; i++) {
            runners[i] = (struct runner){.share = i, .thieving = test_random(&seed) % 3};
            if (i == count - 1)
                runners[i] = (struct runner){.share = NO_SHARE, .thieving = STEAL_ALL};
            ck_assert_int_eq(pthread_create(&runners[i].thread, NULL, run, &runners[i]), 0);
        }
        int64_t counted = 0, wrong = 0;
        for (int i = 0; i < count; i++) {
            pthread_join(runners[i].thread, NULL);
            counted += runners[i].effort.blocks;
        }
        for (int64_t block = 0; block < blocks; block++)
            wrong += runs[block] != (block >= done);
        ck_assert_int_eq(wrong, 0);
        ck_assert_int_eq(counted, blocks - done);
        ck_assert_int_eq(deal_unclaimed(&deal), 0);
    }
}
END_TEST

START_TEST(a_runner_starts_with_its_own_range_and_steals_from_its_neighbours_first)
{
    static const int64_t expected[] = {6, 7, 8, 9, 4, 5, 10, 11, 2, 3, 0, 1};
    plan(0, 12, (struct estimate){.width = 6});
    run(&(struct runner){.share = 3, .thieving = STEAL_ALL});
    ck_assert_mem_eq(ran_in_order, expected, sizeof expected);
}
END_TEST

START_TEST(a_short_share_of_even_blocks_is_left_to_its_runner)
{
    static const struct {
        float block_time, slowest_block_time;
        enum thieving thieving;
    } cases[] = {
        {100, 100, STEAL_IF_SLOW}, {100, 10000, STEAL}, {10000, 10000, STEAL}, {0, 0, STEAL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        plan(0, 600,
             (struct estimate){.width = 6,
                               .block_time = cases[i].block_time,
                               .slowest_block_time = cases[i].slowest_block_time});
        ck_assert_int_eq(deal.thieving, cases[i].thieving);
    }
}
END_TEST

START_TEST(a_team_grows_with_the_work_and_does_not_waver)
{
    struct estimate table[ESTIMATES] = {0};
    op = (struct op){.kind = OP_LAUNCH, .blocks = 256};
    op.launch.routine = (struct routine *)table;
    ck_assert_int_eq(estimate_find(table, &op, 12).width, 12);
    estimate_update(table, &op, HANDOVER_TIME / 2, 1, 12);
    ck_assert_int_eq(estimate_find(table, &op, 12).width, 1);
    for (int i = 0; i < 20; i++)
        estimate_update(table, &op, 100 * HANDOVER_TIME, 1, 12);
    ck_assert_int_eq(estimate_find(table, &op, 12).width, 12);
    estimate_update(table, &op, 8 * HANDOVER_TIME, 1, 12);
    const int width = estimate_find(table, &op, 12).width;
    for (int i = 0; i < 20; i++) {
        estimate_update(table, &op, (i % 2 ? 7 : 9) * HANDOVER_TIME, 1, 12);
        ck_assert_int_eq(estimate_find(table, &op, 12).width, width);
    }
}
END_TEST

TEST_GROUP(shares)
{
    tcase_add_test(group, each_block_runs_once_whatever_the_estimate_and_whoever_comes);
    tcase_add_test(group, a_runner_starts_with_its_own_range_and_steals_from_its_neighbours_first);
    tcase_add_test(group, a_short_share_of_even_blocks_is_left_to_its_runner);
    tcase_add_test(group, a_team_grows_with_the_work_and_does_not_waver);
}
