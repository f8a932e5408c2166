/* The kernels that are measured. */
#ifndef KILN_BENCH_WORKLOADS_H
#define KILN_BENCH_WORKLOADS_H

#include "bench/problem.h"

/* Into how many long runs OpenCL's histogram, reduction and scan divide their input. */
#define OPENCL_PARTS 64

/* The convolution of an image of 32 by 32. */
#define TINY_SCALE (1.0 / 1024)

extern const struct workload triad_workload, convolution_workload, cuda_convolution_workload,
    fit_workload, empty_workload, reduce_workload, scan_workload;

/* With the costly blocks first, inside, last and scattered. */
#define COSTLY_PLACES 4
extern const struct workload uneven_workloads[COSTLY_PLACES];

/* Those of the steady state, and then null. */
extern const struct workload *const workloads[];

#endif
