#include "bench/race.h"

#define MAX_SAMPLES 1000
#define SHORT_TURNS 3 /* in each round of race_fastest() */
#define RUNS_A_TURN 3
#define WARMING_MILLISECONDS 1.5

void entry_run(const struct contestant *contestant, void *entry, int runs)
{
    for (int i = 0; i < runs; i++)
        contestant->enqueue(entry);
    if (contestant->finish)
        contestant->finish(entry);
}

/* The median of the samples that fit in `duration`, of which there is at least one. */
static double time_for(const struct contestant *contestant, void *entry, struct pace pace,
                       double duration)
{
    double samples[MAX_SAMPLES];
    int count = 0;
    double last = now();
    const double end = last + duration;
    do {
        for (int i = 0; i < pace.syncs; i++)
            entry_run(contestant, entry, pace.queued);
        const double started = last;
        last = now();
        samples[count++] = (last - started) / (pace.syncs * pace.queued);
    } while (last < end && count < MAX_SAMPLES);
    return spread_of(samples, count).median;
}

static double take_turn(const struct problem *problem, const struct entrant *entrant, void *entry,
                        struct pace pace, bool checked)
{
    const struct contestant *contestant = entrant->contestant;
    if (checked) {
        problem_spoil(problem);
        if (contestant->upload)
            contestant->upload(entry);
    }
    settle();
    if (contestant->enter)
        contestant->enter(entry);
    time_for(contestant, entry, pace, pace.turn / 3); /* wakes its threads, and fills the caches */
    const double time = time_for(contestant, entry, pace, pace.turn);
    if (contestant->leave)
        contestant->leave(entry);
    if (checked) {
        if (contestant->download)
            contestant->download(entry);
        const bool own_libm =
            (contestant == &on_pocl || contestant == &on_kiln) && problem->workload->calls_libm;
        problem_check(problem, !entrant->setting.fast && !own_libm, contestant->label);
    }
    return time;
}

void race_run(const struct problem *problem, struct pace pace, struct entrant *entrants, int count)
{
    void *entries[MAX_ENTRANTS];
    double times[MAX_ENTRANTS][MAX_ROUNDS];
    for (int i = 0; i < count; i++)
        entries[i] = entrants[i].contestant->open(problem, &entrants[i].setting);
    for (int round = 0; round < pace.rounds; round++)
        for (int i = 0; i < count; i++)
            times[i][round] = take_turn(problem, &entrants[i], entries[i], pace,
                                        round == 0 || round == pace.rounds - 1);
    for (int i = 0; i < count; i++) {
        entrants[i].time = spread_of(times[i], pace.rounds);
        entrants[i].contestant->close(entries[i]);
    }
}

static void take_short_turn(const struct contestant *contestant, void *entry, double *samples)
{
    const struct pace single = {.syncs = 1, .queued = 1};
    time_for(contestant, entry, single, WARMING_MILLISECONDS);
    for (int i = 0; i < RUNS_A_TURN; i++)
        samples[i] = time_for(contestant, entry, single, 0);
    if (contestant->finish) /* it has threads of its own */
        settle();
}

void race_fastest(int rounds, struct entrant *entrants, void *const *entries, int count)
{
    double samples[MAX_ENTRANTS][MAX_ROUNDS * SHORT_TURNS * RUNS_A_TURN];
    const int runs = rounds * SHORT_TURNS * RUNS_A_TURN;
    for (int run = 0; run < runs; run += RUNS_A_TURN)
        for (int i = 0; i < count; i++)
            take_short_turn(entrants[i].contestant, entries[i], &samples[i][run]);
    for (int i = 0; i < count; i++) {
        spread_of(samples[i], runs); /* sorts them */
        entrants[i].time = spread_of(samples[i], MAX(1, runs / 10));
    }
}
