/* ISPC, on the calling thread. It runs a kernel's twin from bench/suite/ispc. */
#ifndef KILN_BENCH_SUITE_ON_ISPC_H
#define KILN_BENCH_SUITE_ON_ISPC_H

#include "bench/contestant.h"

/* Its `open` gives null if ISPC cannot build the twin for the setting's target. */
extern const struct contestant on_ispc;

/* The targets that this CPU can run, and then null. */
const char *const *ispc_targets(void);

#endif
