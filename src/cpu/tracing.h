/* What the executor adds to a trace: each range of blocks on its thread, and each op on its stream.
 */
#ifndef KILN_CPU_TRACING_H
#define KILN_CPU_TRACING_H

#include "src/cpu/op.h"

/* op_run(), for an op that has `times`. */
void tracing_run(const struct op *op, int64_t first, int64_t end);

/* As such an op leaves its stream, before its routine is released or its record is used again. */
void tracing_finish(const struct stream *stream, const struct op *op);

static inline void op_run_traced(const struct op *op, int64_t first, int64_t end)
{
    if (__builtin_expect(op->times != NULL, 0))
        tracing_run(op, first, end);
    else
        op_run(op, first, end);
}

#endif
