/* The rows of the benchmark, and what the user chose of them. */
#ifndef KILN_BENCH_ROWS_H
#define KILN_BENCH_ROWS_H

#include "bench/race.h"

/* The lists have commas between their names; null is all. */
struct plan {
    const char *rows, *kernels, *peers, *maths, *sizes, *json;
    int threads, rounds;
    bool quick, first, is_long;
};

bool is_listed(const char *list, const char *name);

/* Whether the contestant was chosen, and is there. */
bool plan_includes(const struct plan *plan, const struct contestant *contestant);

struct pace pace_of(const struct plan *plan, int syncs, int queued);

/* Medians in milliseconds: the cold start, and one run on the `tcc` tier. */
void cold_start_measure(const struct plan *plan, double *kiln, double *cc);
double tcc_time(const struct plan *plan, const struct problem *problem);

void first_show(const struct plan *plan);

void row_cold(const struct plan *plan);
void row_warm(const struct plan *plan);
void row_job(const struct plan *plan);
void row_memory(const struct plan *plan);
void row_growth(const struct plan *plan);
void row_steady(const struct plan *plan);
void row_bandwidth(const struct plan *plan);
void row_launch(const struct plan *plan);
void row_queued(const struct plan *plan);
void row_team(const struct plan *plan);
void row_sweep(const struct plan *plan);
void row_scaling(const struct plan *plan);
void row_uneven(const struct plan *plan);
void row_oversubscribed(const struct plan *plan);
void row_untuned(const struct plan *plan);
void row_barriers(const struct plan *plan);

#endif
