/* What the benchmark hands to a twin: a kernel in plain C, which the peers run. */
#ifndef KILN_BENCH_CALL_H
#define KILN_BENCH_CALL_H

#include <stdint.h>

enum { MAX_BUFFERS = 6, MAX_FLOATS = 32, MAX_DOUBLES = 64 };

/* Each twin says what these mean to it. */
struct values {
    int64_t count;
    int32_t width, order;
    float floats[MAX_FLOATS];
    double doubles[MAX_DOUBLES];
};

struct call;
typedef void range_function(const struct call *call, int64_t begin, int64_t end);

struct call {
    struct values values;
    void *buffers[MAX_BUFFERS];
    int threads;
    /* Shares 0..count-1 among the threads. Null leaves that to OpenMP. */
    void (*parallel_for)(const struct call *call, int64_t count, range_function *range, int uneven);
};

void twin_run(const struct call *call);

#endif
