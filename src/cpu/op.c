/* Ops and marks: what they hold, and how they are recycled. */
#include "src/cpu/executor.h"

#include <stdlib.h>
#include <string.h>

/* Large enough to hide the cost of claiming it, small enough to spread a megabyte over cores. */
#define MEMORY_BLOCK_BYTES (256 * KIB)

/* Every op could come to hold the largest payload, so a rare large one is not kept. */
#define KEPT_PAYLOAD_BYTES (4 * KIB + CACHE_LINE)

static bool reserve_payload(struct op *op, size_t bytes)
{
    if (bytes <= op->payload_capacity)
        return true;
    free(op->payload);
    const size_t capacity = roundup(MAX(bytes, 128), LAYOUT_MAX_ALIGNMENT);
    op->payload = aligned_alloc(LAYOUT_MAX_ALIGNMENT, capacity);
    op->payload_capacity = op->payload ? capacity : 0;
    return op->payload != NULL;
}

static struct op *allocate_op(struct trace *trace)
{
    struct op *op = calloc(1, sizeof *op + (trace ? sizeof *op->times : 0));
    if (op && trace) {
        op->times = (struct op_times *)(op + 1);
        op->times->trace = trace;
    }
    return op;
}

kiln_status op_create(struct executor *executor, enum op_kind kind, const void *payload,
                      size_t bytes, struct op **out)
{
    struct op *op = executor->spare_ops;
    if (op) {
        executor->spare_ops = op->next;
        /* Another core had the next one last, and the unlock would wait for each of its lines. */
        for (size_t line = 0; op->next && line < sizeof *op; line += CACHE_LINE)
            __builtin_prefetch((char *)op->next + line, 1);
    } else {
        op = allocate_op(executor->log->trace);
        if (!op)
            return FAIL_NO_MEMORY();
    }
    if (!reserve_payload(op, bytes)) {
        op_recycle(executor, op);
        return FAIL_NO_MEMORY();
    }
    if (bytes > 0)
        memcpy(op->payload, payload, bytes);
    op->next = NULL;
    op->kind = kind;
    op->blocks_done = op->rate = 0;
    *out = op;
    return KILN_OK;
}

void op_recycle(struct executor *executor, struct op *op)
{
    if (op->payload_capacity > KEPT_PAYLOAD_BYTES) {
        free(op->payload);
        op->payload = NULL;
        op->payload_capacity = 0;
    }
    op->next = executor->spare_ops;
    executor->spare_ops = op;
}

static void report(void *sink, int64_t block, int64_t code, int64_t a, int64_t b, int64_t c)
{
    struct op *op = sink;
    if (op->launch.raised || atomic_exchange(&op->launch.raised, true))
        return;
    op->launch.raised_block = block;
    memcpy(op->launch.raised_values, (const int64_t[]){code, a, b, c}, sizeof(int64_t[4]));
}

void op_set_launch(struct op *op, const struct launch *launch, const void *constant)
{
    refcount_retain(&launch->routine->owners);
    op->blocks = launch->blocks;
    op->launch.routine = launch->routine;
    op->launch.dispatch = launch->dispatch;
    op->launch.grid = (struct kiln_block_){
        .kiln_count = launch->blocks,
        .kiln_step = (uint64_t)INT64_MAX / (uint64_t)launch->blocks + 1,
        .kiln_params = launch->routine->values,
        .kiln_constant = constant,
        .kiln_index = launch->index,
        .kiln_threads = 1,
        .kiln_report = report,
        .kiln_sink = op,
    };
    atomic_store_explicit(&op->launch.raised, false, memory_order_relaxed);
}

void op_set_memory(struct op *op, void *dst, const void *src, size_t bytes)
{
    op->blocks = (int64_t)((bytes - 1) / MEMORY_BLOCK_BYTES + 1);
    op->memory.dst = dst;
    op->memory.src = src;
    op->memory.bytes = bytes;
}

void op_run_untraced(const struct op *op, int64_t first, int64_t end)
{
    if (op->kind == OP_LAUNCH) {
        dispatch_run(&op->launch.dispatch, &op->launch.grid, op->payload, first, end);
        return;
    }
    const size_t offset = (size_t)first * MEMORY_BLOCK_BYTES;
    const size_t bytes = MIN((size_t)(end - first) * MEMORY_BLOCK_BYTES, op->memory.bytes - offset);
    if (op->kind == OP_COPY)
        memcpy(op->memory.dst + offset, op->memory.src + offset, bytes);
    else
        memset(op->memory.dst + offset, 0, bytes);
}

void op_run(const struct op *op, int64_t first, int64_t end)
{
    if (__builtin_expect(op->times != NULL, 0))
        tracing_run(op, first, end);
    else
        op_run_untraced(op, first, end);
}

kiln_status mark_create(struct executor *executor, struct mark **out)
{
    struct mark *mark = executor->spare_marks;
    if (mark)
        executor->spare_marks = mark->next_spare;
    else
        mark = malloc(sizeof *mark);
    if (!mark)
        return FAIL_NO_MEMORY();
    *mark = (struct mark){.owners = 1};
    *out = mark;
    return KILN_OK;
}

void mark_release(struct executor *executor, struct mark *mark)
{
    if (mark && --mark->owners == 0) {
        mark->next_spare = executor->spare_marks;
        executor->spare_marks = mark;
    }
}

void spares_free(struct executor *executor)
{
    while (executor->spare_ops) {
        struct op *op = executor->spare_ops;
        executor->spare_ops = op->next;
        free(op->payload);
        free(op);
    }
    while (executor->spare_marks) {
        struct mark *mark = executor->spare_marks;
        executor->spare_marks = mark->next_spare;
        free(mark);
    }
}
