/* A heat is one race of the chosen contestants. A tally follows Kiln's lead over many. */
#ifndef KILN_BENCH_HEAT_H
#define KILN_BENCH_HEAT_H

#include "bench/rows.h"

#define FIELD(...) ((const struct contestant *const[]){&on_kiln, __VA_ARGS__, NULL})

struct heat {
    struct entrant entrants[MAX_ENTRANTS];
    int count;
};

/* Kiln's speed over a peer's, across cases. */
struct tally {
    double logs, least;
    int count;
    char *worst;
};

/* A problem with its expected outputs. A quick run's is small whatever the scale. */
struct problem *pose(const struct plan *plan, const struct workload *workload, double scale);

struct heat run_heat(const struct plan *plan, const struct problem *problem,
                     const struct contestant *const *field, struct setting setting,
                     struct pace pace);
/* The title also says which maths and sizes were chosen, unless all were. */
void report_chosen_row(const struct plan *plan, const char *key, const char *title,
                       const char *unit);
void report_heat(const struct heat *heat, double units_per_millisecond);

/* These are NaN if a contestant did not run. A lead is the peer's time over Kiln's. */
double time_of(const struct heat *heat, const struct contestant *contestant);
double lead_over(const struct heat *heat, const struct contestant *peer);
double lead_over_best(const struct heat *heat);

void tally_add(struct tally *tally, double lead, const char *name);
double tally_mean(const struct tally *tally);

/* Reports the worst case, and frees the tally. `what` is such as "speed over OpenMP". */
void report_least(struct tally *tally, double target, const char *what);

#endif
