/* Times contestants on one problem. They take turns, so that noise meets them all. */
#ifndef KILN_BENCH_RACE_H
#define KILN_BENCH_RACE_H

#include "bench/contestant.h"

enum { MAX_ENTRANTS = 8, MAX_ROUNDS = 99 };

struct entrant {
    const struct contestant *contestant;
    struct setting setting;
    struct spread time; /* the result: milliseconds a run, over the rounds' medians */
};

struct pace {
    int rounds;
    double turn;       /* the milliseconds for which each contestant is timed in a round */
    int syncs, queued; /* a sample is `syncs` times `queued` runs and a wait for them */
};

/* Queues `runs`, and waits for them. */
void entry_run(const struct contestant *contestant, void *entry, int runs);

/* The outputs of the first and the last round are checked. */
void race_run(const struct problem *problem, struct pace pace, struct entrant *entrants, int count);

/* For entries that are open and checked already. Each time is that of the fastest tenth of many
 * single runs, since other work on the machine only ever adds to a run. */
void race_fastest(int rounds, struct entrant *entrants, void *const *entries, int count);

#endif
