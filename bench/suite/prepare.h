/* Makes a problem from a case of the suite. */
#ifndef KILN_BENCH_SUITE_PREPARE_H
#define KILN_BENCH_SUITE_PREPARE_H

#include "bench/problem.h"

/* The `prepare` of each case's workload. The scale multiplies its n. */
void suite_prepare(struct problem *problem, double scale);

#endif
