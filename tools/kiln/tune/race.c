#include "tools/kiln/tune/race.h"

#include "base/clock.h"
#include "base/common.h"

#define SURE_CONTENDERS 4 /* who, like all with short launches, may be FAR behind */
#define COMPARED_ROUNDS 2
#define SHORT_LAUNCH 0.005

struct race {
    struct standings standings;
    struct trial *trials[MAX_CONTENDERS + 1]; /* of those contenders */
    bool has_failure;
};

/* The default always runs, so that the gain is measured in turns too. */
static void admit(struct race *race, struct trials *trials)
{
    struct standings *standings = &race->standings;
    const size_t ranked = trials_rank(trials);
    for (size_t i = 0; i < ranked; i++) {
        struct trial *trial = trials->items[i];
        const double behind = trial->fastest / trials->items[0]->seconds;
        const bool is_cheap = i < SURE_CONTENDERS || trial->seconds < SHORT_LAUNCH;
        if (trial != trials->usual &&
            (standings->count >= MAX_CONTENDERS || behind > (is_cheap ? FAR : CLOSE)))
            continue;
        race->trials[standings->count] = trial;
        standings->all[standings->count++] =
            (struct contender){.is_default = trial == trials->usual,
                               .is_listed = setting_is_listed(trials->space, &trial->setting),
                               .is_barred = trial->is_barred};
    }
}

/* Each round starts with another, and every second one runs backwards. */
static kiln_status run_round(struct race *race, struct crew *crew, size_t round)
{
    const size_t count = race->standings.count;
    for (size_t i = 0; i < count; i++) {
        const size_t index = (round / 2 + (round % 2 ? count - 1 - i : i)) % count;
        struct contender *contender = &race->standings.all[index];
        struct trial *trial = race->trials[index];
        const struct task task = {.outputs =
                                      round < COMPARED_ROUNDS ? OUTPUTS_COMPARE : OUTPUTS_IGNORE,
                                  .checks_inputs = round == 0,
                                  .launches = trial->seconds < SHORT_LAUNCH ? 3 : 1,
                                  .duration = MILLISECOND};
        struct answer answer = {0};
        if (!contender->is_out && trial->fate == FATE_OK)
            TRY(crew_run(crew, trial, task, &answer));
        if (answer.fate == FATE_OK) {
            contender->times[contender->rounds++] = answer.seconds;
            trial->fastest = MIN(trial->fastest, answer.fastest);
        }
        contender->is_out |= trial->fate != FATE_OK;
        race->has_failure |= trial->fate != FATE_OK;
    }
    return KILN_OK;
}

static void give_places(const struct race *race, size_t rounds)
{
    const struct contender *winner = standings_winner(&race->standings, rounds);
    for (size_t i = 0; i < race->standings.count; i++) {
        const struct contender *at = &race->standings.all[i];
        race->trials[i]->seconds = standings_time(at, winner, rounds);
        race->trials[i]->place = at == winner ? 1 : at->is_out ? 0 : 2;
    }
}

static kiln_status run_once(struct crew *crew, struct trials *trials, int64_t deadline,
                            struct race_result *out, bool *is_void)
{
    struct race race = {0};
    admit(&race, trials);
    TRY(crew_build(crew, race.trials, race.standings.count, CLOCK_NEVER));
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
        standings_judge(&race.standings, out);
    }
    /* A setting that was passed over, or that lost to one that has failed, may now be the best. */
    *is_void = race.has_failure;
    if (!*is_void && out->rounds > 0)
        give_places(&race, out->rounds);
    return KILN_OK;
}

kiln_status race_run(struct crew *crew, struct trials *trials, int64_t deadline,
                     struct race_result *out)
{
    for (bool is_void = true; is_void && trials->usual->fate == FATE_OK && !crew_interruption();)
        TRY(run_once(crew, trials, deadline, out, &is_void));
    return KILN_OK;
}
