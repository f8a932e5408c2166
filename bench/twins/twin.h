/* A twin's values are written in with -D, or else read at run time. Its loops run under OpenMP or
 * under the caller's parallel_for, so that OpenMP and TBB get the same body. */
#ifndef KILN_BENCH_TWIN_H
#define KILN_BENCH_TWIN_H

#include "call.h"

#ifdef COUNT
static const float floats[] = {FLOATS};
static const double doubles[] = {DOUBLES};
#define FLOAT(i) floats[i]
#define DOUBLE(i) doubles[i]
#else
#define COUNT (call->values.count)
#define WIDTH (call->values.width)
#define ORDER (call->values.order)
#define FLOAT(i) (call->values.floats[i])
#define DOUBLE(i) (call->values.doubles[i])
#endif

#define BUFFER(i) (call->buffers[i])
#define PRAGMA(text) _Pragma(#text)

/* Where part `i` of `parts` starts, on a cache line. COUNT is a multiple of 16. */
#define PART_START(i, parts) (COUNT / 16 * (i) / (parts)*16)

/* clang-format off */
#ifdef _OPENMP
#define OPENMP_LOOP(kind, count, body) \
    PRAGMA(omp parallel for schedule(kind) num_threads(call->threads)) \
    for (int64_t i = 0; i < (count); i++) \
        (body)
#else
#define OPENMP_LOOP(kind, count, body) __builtin_trap()
#endif

#define UNEVEN_static 0
#define UNEVEN_dynamic 1

/* Defines name(call), which evaluates `body` for each `i` below `count`. `kind` is the schedule.
 * Bodies are functions, because `restrict` on a local does not reach into a parallel region. */
#define LOOP(name, kind, count, body) \
    static void name##_range(const struct call *call, int64_t begin, int64_t end) \
    { \
        (void)call; \
        for (int64_t i = begin; i < end; i++) \
            (body); \
    } \
    static void name(const struct call *call) \
    { \
        if (call->parallel_for) { \
            call->parallel_for(call, count, name##_range, UNEVEN_##kind); \
        } else { \
            OPENMP_LOOP(kind, count, body); \
        } \
    }

/* A twin that is one loop. */
#define TWIN(kind, count, body) \
    LOOP(whole, kind, count, body) \
    void twin_run(const struct call *call) \
    { \
        whole(call); \
    }
/* clang-format on */

#endif
