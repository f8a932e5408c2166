/* The suite: kernels that were written with no thought for a compiler. A case says how to run one.
 * Its kernel takes the case's buffers and then its numbers, and so does its twin. */
#ifndef KILN_BENCH_SUITE_TABLE_H
#define KILN_BENCH_SUITE_TABLE_H

#include "bench/problem.h"

#define BLOCK_THREADS 256

/* Stands for `times * n + plus`, so that a quick run shrinks a case by its `n` alone. */
struct size {
    int times, plus;
};

enum content {
    NO_BUFFER,
    FLOATS,     /* random, from `low` to below `high` */
    DOUBLES,    /* likewise */
    INTEGERS,   /* likewise, of 32 bits */
    ASCENDING,  /* 32-bit integers from 0, by steps from `low` to below `high` */
    INDICES,    /* 32-bit integers below n */
    BYTES,      /* random */
    KEYS,       /* random ones among the first `high` of a sequence of 32-bit keys */
    HASH_TABLE, /* the first `high` of those keys, where kernels/probe.c looks for them */
    FLOAT_RESULTS,
    DOUBLE_RESULTS,
    INTEGER_RESULTS,
    BYTE_RESULTS
};

struct suite_buffer {
    enum content content;
    struct size count;
    double low, high;
};

/* Kiln gets it as a parameter, and a twin as a macro whose name is in capitals. */
struct suite_constant {
    const char *name;
    int value;
};

struct suite_case {
    struct workload workload; /* first, so that suite_prepare() finds the case from it */
    int n;
    struct size grid; /* its items or, for a kernel with barriers, its blocks */
    struct suite_buffer buffers[MAX_BUFFERS];
    struct size numbers[MAX_NUMBERS]; /* 32-bit arguments, up to the first that is 0 */
    struct suite_constant scalar;
    struct suite_constant table; /* that many random floats */
    /* Only for a kernel with barriers. */
    void (*solve)(const struct problem *problem); /* writes the right results, in serial C */
    int group_width;                              /* of OpenCL's work-group of BLOCK_THREADS */
};

/* Each list ends with a case that has no name. Cases of one kernel stand together, and differ in
 * their scalar. */
extern const struct suite_case untuned_cases[], barrier_cases[];

#endif
