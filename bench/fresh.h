/* Measurements that need a new process. They run this program again, with FRESH_OPTION. */
#ifndef KILN_BENCH_FRESH_H
#define KILN_BENCH_FRESH_H

#include "bench/contestant.h"

#define FRESH_OPTION "--fresh"

/* From nothing to the result of `launches` convolutions. */
struct job {
    const struct contestant *contestant;
    const char *rtc;   /* Kiln's option */
    const char *cache; /* a folder; null for a new one */
    int threads, launches;
    double scale;
    bool is_cuda; /* Kiln runs a .cu file */
};

struct job_result {
    double time;
    double megabytes; /* resident at the end */
    bool began_native;
};

/* `solved` is the convolution at the job's scale, with its expected outputs. */
struct job_result fresh_job(struct job job, const struct problem *solved);

/* The resident megabytes after each quarter of `count` specialisations, each launched once, with
 * a memory cache of `cache_mib`. */
enum { QUARTERS = 4 };
void fresh_specialisations(int count, int cache_mib, double megabytes[QUARTERS]);

/* What the new process does, with the arguments after FRESH_OPTION. */
void fresh_main(int count, char **arguments);

#endif
