/* The tuner's verdicts, on made-up times. */
#include "tools/kiln/tune/standings.h"

#include "tests/support/test.h"

/* Whether the default wins among nine, where each time is off by up to `noise`. Contender 1 takes
 * `time`, and the others 1. */
static bool default_wins(struct contender usual, double time, double noise, size_t rounds,
                         uint64_t *seed)
{
    struct standings standings = {.all = {usual}, .count = 9};
    struct race_result result = {0};
    while (result.rounds < rounds && !result.is_settled) {
        for (size_t i = 0; i < standings.count; i++) {
            struct contender *at = &standings.all[i];
            const double luck = 1 + noise * (double)(test_random(seed) % 1000) / 1000;
            if (!at->is_out)
                at->times[at->rounds++] = (i == 1 ? time : 1) * luck;
        }
        standings_judge(&standings, &result);
    }
    return standings_winner(&standings, result.rounds)->is_default;
}

static int wins_in_200(double time, double noise, size_t rounds)
{
    uint64_t seed = 17;
    int wins = 0;
    for (int i = 0; i < 200; i++)
        wins += default_wins((struct contender){.is_default = true, .is_listed = true}, time, noise,
                             rounds, &seed);
    return wins;
}

START_TEST(noise_does_not_unseat_the_default)
{
    ck_assert_int_ge(wins_in_200(1, 0.05, MAX_ROUNDS), 190);
    ck_assert_int_ge(wins_in_200(1, 0.3, MAX_ROUNDS), 180);
}
END_TEST

START_TEST(a_true_gain_does)
{
    ck_assert_int_le(wins_in_200(0.97, 0.05, MAX_ROUNDS), 10);
    ck_assert_int_eq(wins_in_200(0.5, 0.3, 1), 0);
}
END_TEST

START_TEST(a_default_that_no_list_has_wins_only_by_far)
{
    struct standings standings = {.all = {{.times = {1}, .is_default = true}, {.times = {1.02}}},
                                  .count = 2};
    ck_assert(!standings_winner(&standings, 1)->is_default);
    standings.all[1].times[0] = 2;
    ck_assert(standings_winner(&standings, 1)->is_default);
    standings.all[0].is_barred = true;
    ck_assert(!standings_winner(&standings, 1)->is_default);
}
END_TEST

START_TEST(one_who_left_early_is_timed_by_the_rounds_that_both_ran)
{
    const struct contender loser = {.times = {8}, .rounds = 1};
    const struct contender winner = {.times = {4, 1, 1}, .rounds = 3};
    ck_assert_double_eq(standings_time(&loser, &winner, 3), 2);
}
END_TEST

TEST_GROUP(standings)
{
    tcase_add_test(group, noise_does_not_unseat_the_default);
    tcase_add_test(group, a_true_gain_does);
    tcase_add_test(group, a_default_that_no_list_has_wins_only_by_far);
    tcase_add_test(group, one_who_left_early_is_timed_by_the_rounds_that_both_ran);
}
