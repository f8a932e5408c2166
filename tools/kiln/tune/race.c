#include "tools/kiln/tune/race.h"

#include "base/clock.h"
#include "base/common.h"

#include <math.h>

#define MAX_CONTENDERS 16
#define SURE_CONTENDERS 4 /* who, like all with short launches, may be FAR behind */
#define MAX_ROUNDS 40
#define COMPARED_ROUNDS 2
#define CLOSE 1.25 /* this much slower, a setting's first timing may have been unlucky */
#define FAR 3.0
#define TIE 0.01
#define CONFIDENCE 2.3 /* standard deviations: a wrong verdict in 1 of 100 */
#define SHORT_LAUNCH 0.005

struct contender {
    struct trial *trial;
    double times[MAX_ROUNDS];
    size_t rounds;
    bool has_lost;
};

struct race {
    struct contender all[MAX_CONTENDERS + 1];
    size_t count;
};

static bool is_in(const struct contender *contender)
{
    return !contender->has_lost && contender->trial->fate == FATE_OK;
}

/* The default always runs, so that the gain is measured in turns too. */
static void admit(struct race *race, struct trials *trials)
{
    const size_t ranked = trials_rank(trials);
    race->count = 0;
    for (size_t i = 0; i < ranked; i++) {
        struct trial *trial = trials->items[i];
        const double behind = trial->fastest / trials->items[0]->seconds;
        const bool is_cheap = i < SURE_CONTENDERS || trial->seconds < SHORT_LAUNCH;
        if (trial == trials->usual ||
            (race->count < MAX_CONTENDERS && behind <= (is_cheap ? FAR : CLOSE)))
            race->all[race->count++] = (struct contender){.trial = trial};
    }
}

static double median_time(const struct contender *contender, size_t rounds)
{
    double times[MAX_ROUNDS];
    return median_of(memcpy(times, contender->times, sizeof times), rounds);
}

/* Of one's time over the other's, round by round. The bounds of the median come from the sign test,
 * which assumes nothing of the noise. */
struct ratio {
    double least, low, median, high;
};

static struct ratio ratio_of(const struct contender *one, const struct contender *other,
                             size_t rounds)
{
    double ratios[MAX_ROUNDS];
    for (size_t i = 0; i < rounds; i++)
        ratios[i] = one->times[i] / other->times[i];
    const double median = median_of(ratios, rounds);
    const double outliers = ((double)rounds - CONFIDENCE * sqrt((double)rounds)) / 2;
    if (outliers < 0)
        return (struct ratio){ratios[0], 0, median, INFINITY};
    return (struct ratio){ratios[0], ratios[(size_t)outliers], median,
                          ratios[rounds - 1 - (size_t)outliers]};
}

static struct contender *find_leader(struct race *race, size_t rounds)
{
    struct contender *leader = NULL;
    for (struct contender *at = race->all; at < race->all + race->count; at++)
        if (is_in(at) &&
            (!leader || (!at->trial->is_barred && ratio_of(at, leader, rounds).median < 1)))
            leader = at;
    return leader;
}

static void judge(struct race *race, struct race_result *result)
{
    const struct contender *leader = find_leader(race, result->rounds);
    result->rivals = 0;
    result->is_settled = true;
    for (struct contender *at = race->all; at < race->all + race->count; at++) {
        if (!is_in(at) || at == leader)
            continue;
        const struct ratio ratio = ratio_of(at, leader, result->rounds);
        at->has_lost = ratio.low > 1 + TIE / 2 ||
                       (result->rounds >= 3 && (ratio.least > CLOSE || at->trial->is_barred));
        result->rivals += !at->has_lost;
        result->is_settled &= at->has_lost || (ratio.low > 1 - TIE && ratio.high < 1 + TIE);
    }
}

/* Each round starts with another, and every second one runs backwards. */
static kiln_status run_round(struct race *race, struct crew *crew, size_t round)
{
    for (size_t i = 0; i < race->count; i++) {
        struct contender *at =
            &race->all[(round / 2 + (round % 2 ? race->count - 1 - i : i)) % race->count];
        const struct task task = {.outputs =
                                      round < COMPARED_ROUNDS ? OUTPUTS_COMPARE : OUTPUTS_IGNORE,
                                  .launches = at->trial->seconds < SHORT_LAUNCH ? 3 : 1,
                                  .duration = MILLISECOND};
        struct answer answer = {0};
        if (is_in(at))
            TRY(crew_run(crew, at->trial, task, &answer));
        if (answer.fate == FATE_OK) {
            at->times[at->rounds++] = answer.seconds;
            at->trial->fastest = MIN(at->trial->fastest, answer.fastest);
        }
    }
    return KILN_OK;
}

/* Where they are as fast, the default beats the others, but loses to them if no list has it. */
static struct contender *break_tie(struct race *race, const struct trials *trials, size_t rounds)
{
    struct contender *leader = find_leader(race, rounds), *usual = NULL;
    for (struct contender *at = race->all; at < race->all + race->count; at++)
        usual = is_in(at) && at->trial == trials->usual ? at : usual;
    if (!usual || usual->trial->is_barred)
        return leader;
    if (setting_is_listed(trials->space, &usual->trial->setting))
        return ratio_of(usual, leader, rounds).median < 1 + TIE ? usual : leader;
    usual->has_lost = true;
    leader = find_leader(race, rounds);
    usual->has_lost = false;
    return leader ? leader : usual;
}

/* Those who have stayed in get the winner's time, times their ratio round by round. */
static void give_places(struct race *race, const struct contender *winner, size_t rounds)
{
    const double best = median_time(winner, rounds);
    for (struct contender *at = race->all; at < race->all + race->count; at++)
        if (at->rounds > 0)
            at->trial->seconds = is_in(at) ? best * ratio_of(at, winner, rounds).median
                                           : median_time(at, at->rounds);
    for (struct contender *at = race->all; at < race->all + race->count; at++)
        at->trial->place = at == winner ? 1 : is_in(at) ? 2 : 0;
}

static kiln_status run_once(struct crew *crew, struct trials *trials, int64_t deadline,
                            struct race_result *out, bool *is_void)
{
    static struct race race;
    struct trial *admitted[COUNT_OF(race.all)];
    admit(&race, trials);
    for (size_t i = 0; i < race.count; i++)
        admitted[i] = race.all[i].trial;
    TRY(crew_build(crew, admitted, race.count, CLOCK_NEVER));
    *out = (struct race_result){0};
    for (int64_t length = 0;
         out->rounds < MAX_ROUNDS && !(out->is_settled && out->rounds >= COMPARED_ROUNDS);) {
        const int64_t start = clock_now();
        if (out->rounds > 0 && start + length > deadline)
            break;
        TRY(run_round(&race, crew, out->rounds));
        if (crew_interruption())
            break;
        length = clock_now() - start;
        out->rounds++;
        judge(&race, out);
    }
    /* A setting that was passed over, or that lost to one that has failed, may now be the best. */
    *is_void = false;
    for (size_t i = 0; i < race.count; i++)
        *is_void |= race.all[i].trial->fate != FATE_OK;
    const struct contender *winner =
        *is_void || out->rounds == 0 ? NULL : break_tie(&race, trials, out->rounds);
    if (winner)
        give_places(&race, winner, out->rounds);
    return KILN_OK;
}

kiln_status race_run(struct crew *crew, struct trials *trials, int64_t deadline,
                     struct race_result *out)
{
    for (bool is_void = true; is_void && trials->usual->fate == FATE_OK && !crew_interruption();)
        TRY(run_once(crew, trials, deadline, out, &is_void));
    return KILN_OK;
}
