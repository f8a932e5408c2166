/* The time from nothing to a first small result, each sample in a new process. */
#ifndef KILN_BENCH_COLD_H
#define KILN_BENCH_COLD_H

#define COLD_SIDE 32

/* Medians in milliseconds. It runs this program again, with the arguments `--cold CONTESTANT`. */
void cold_measure(double *kiln, double *cc);

/* What that run does: takes one sample, and prints it. */
void cold_sample(const char *contestant);

#endif
