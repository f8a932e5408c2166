/* What a stream remembers of its kernels' speed. A wrong guess costs time, and changes no result.
 */
#include "src/cpu/executor.h"

/* Reading the clock would be a fifth of a tiny launch, so only one turn in this many does. */
#define TINY_TURNS 16

static struct pace *slot_of(struct cpu_stream *stream)
{
    const uint64_t mixed = (uintptr_t)stream->head->launch.routine * UINT64_C(0x9e3779b97f4a7c15);
    return &stream->paces[(mixed >> 32) % PACES];
}

int64_t pace_expect(struct cpu_stream *stream)
{
    const struct op *op = stream->head;
    if (op->kind != OP_LAUNCH)
        return 1;
    const struct pace *pace = slot_of(stream);
    return pace->routine == op->launch.routine && pace->blocks == op->blocks ? pace->rate : 1;
}

bool pace_is_tiny(struct cpu_stream *stream)
{
    return pace_expect(stream) / (RANGE_TIME / TINY_TIME) >= stream->head->blocks;
}

bool pace_is_due(struct cpu_stream *stream)
{
    if (stream->head->kind != OP_LAUNCH)
        return stream->head->blocks > 1;
    return !pace_is_tiny(stream) || ++slot_of(stream)->turns % TINY_TURNS == 0;
}

void pace_note(struct cpu_stream *stream, int64_t rate)
{
    const struct op *op = stream->head;
    if (op->kind == OP_LAUNCH)
        *slot_of(stream) = (struct pace){op->launch.routine, op->blocks, rate, 0};
}
