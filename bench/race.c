#include "bench/race.h"

#define MAX_SAMPLES 1000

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

static double take_turn(const struct problem *problem, const struct lane *lane, void *entry,
                        struct pace pace, bool checked)
{
    const struct contestant *contestant = lane->contestant;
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
        const bool own_libm = contestant == &on_pocl && problem->workload->calls_libm;
        problem_check(problem, !lane->setting.fast && !own_libm, contestant->label);
    }
    return time;
}

void race_run(const struct problem *problem, struct pace pace, struct lane *lanes, int count)
{
    void *entries[MAX_LANES];
    double times[MAX_LANES][MAX_ROUNDS];
    for (int i = 0; i < count; i++)
        entries[i] = lanes[i].contestant->open(problem, &lanes[i].setting);
    for (int round = 0; round < pace.rounds; round++)
        for (int i = 0; i < count; i++)
            times[i][round] = take_turn(problem, &lanes[i], entries[i], pace,
                                        round == 0 || round == pace.rounds - 1);
    for (int i = 0; i < count; i++) {
        lanes[i].time = spread_of(times[i], pace.rounds);
        lanes[i].contestant->close(entries[i]);
    }
}
