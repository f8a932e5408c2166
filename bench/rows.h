/* The rows of the benchmark, and what the user chose of them. */
#ifndef KILN_BENCH_ROWS_H
#define KILN_BENCH_ROWS_H

#include "bench/race.h"

/* The lists have commas between their names; null is all. */
struct plan {
    const char *rows, *kernels, *peers, *maths, *sizes, *json;
    int threads, rounds;
    bool quick;
};

bool is_listed(const char *list, const char *name);

/* Whether the contestant was chosen, and is there. */
bool plan_includes(const struct plan *plan, const struct contestant *contestant);

void row_steady(const struct plan *plan);
void row_bandwidth(const struct plan *plan);
void row_launch(const struct plan *plan);
void row_queued(const struct plan *plan);
void row_scaling(const struct plan *plan);
void row_uneven(const struct plan *plan);
void row_oversubscribed(const struct plan *plan);

#endif
