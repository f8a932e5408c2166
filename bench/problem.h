/* A workload is a kernel in three forms: Kiln's, a twin in bench/twins and one in bench/opencl. A
 * problem is a workload at one size, with its data. */
#ifndef KILN_BENCH_PROBLEM_H
#define KILN_BENCH_PROBLEM_H

#include "bench/support.h"
#include "bench/twins/call.h"

enum { MAX_PARAMS = 4, MAX_NUMBERS = 3, MAX_TABLE = 81, MAX_STEPS = 2, MAX_THREADS = 1024 };

enum role { INPUT, SCRATCH, INTEGER_OUTPUT, FLOAT_OUTPUT, DOUBLE_OUTPUT };

struct buffer {
    enum role role;
    size_t bytes;
    size_t record_bytes, real_bytes; /* if set, each record has integers after its `real_bytes` */
    void *data, *expected, *mapping;
};

/* One launch of an OpenCL kernel. Dimensions that are 0 are not used. */
struct range {
    size_t global[3], local[3];
};

struct problem {
    const struct workload *workload;
    struct values values;
    struct buffer buffers[MAX_BUFFERS];
    int buffer_count;
    kiln_param params[MAX_PARAMS];
    size_t param_count;
    struct range ranges[MAX_STEPS]; /* of the kernel with the workload's name, and of `finish` */
    uint32_t random;
    /* Only for a workload with no `launch`, whose kernel takes the buffers and then the numbers. */
    kiln_grid grid;
    int32_t numbers[MAX_NUMBERS];
    int number_count;
    float table[MAX_TABLE]; /* what its table parameter points to */
};

struct launcher {
    kiln_stream *stream;
    kiln_kernel *kernels[MAX_STEPS];
    void *buffers[MAX_BUFFERS];
};

struct workload {
    const char *name;
    const char *program; /* a path in the source tree, or the name of a program of the library */
    const char *kernels[MAX_STEPS];
    double tolerance; /* where bits may differ; as a share of an output's largest value */
    bool calls_libm;  /* so that Kiln's and OpenCL's bits differ even under strict maths */
    void (*prepare)(struct problem *problem, double scale);
    void (*launch)(const struct launcher *on, const struct values *values);
    int64_t items; /* at scale 1, where the sweep needs to know */
};

/* A scale of 1 fits a last-level cache. The problem has no expected outputs yet. */
struct problem *problem_create(const struct workload *workload, double scale);
void problem_destroy(struct problem *problem);

/* For `prepare`. Buffers are numbered in the order of these calls. */
void *problem_add(struct problem *problem, enum role role, int64_t count, size_t element_bytes);
void problem_add_floats(struct problem *problem, int64_t count, float low, float high);
void problem_add_doubles(struct problem *problem, int64_t count);
void problem_add_param(struct problem *problem, kiln_param param);
double problem_random(struct problem *problem); /* from 0 to below 1 */

size_t problem_bytes(const struct problem *problem);

/* Overwrites outputs and scratch, so that no contestant inherits a result. */
void problem_spoil(const struct problem *problem);

/* Takes the present outputs as the right ones. */
void problem_expect(struct problem *problem);

/* Whether the outputs have the expected bits or, unless `exact`, are within the tolerance. */
bool problem_is_solved(const struct problem *problem, bool exact);

/* Stops unless they are. */
void problem_check(const struct problem *problem, bool exact, const char *contestant);

#endif
