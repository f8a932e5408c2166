#include "src/cpu/op.h"

#include "base/thread.h"
#include "src/cpu/stop.h"
#include "src/grid.h"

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
    const size_t bytes =
        roundup(sizeof(struct op) + (trace ? sizeof(struct op_times) : 0), CACHE_LINE);
    struct op *op = aligned_alloc(CACHE_LINE, bytes);
    if (op)
        memset(op, 0, bytes);
    if (op && trace) {
        op->times = (struct op_times *)(op + 1);
        op->times->trace = trace;
    }
    return op;
}

kiln_status op_create(struct op_store *store, enum op_kind kind, const void *payload, size_t bytes,
                      struct op **out)
{
    struct op *op = store->ops;
    if (op) {
        store->ops = op->next;
        /* Another core had the next one last, and the unlock would wait for each of its lines. */
        for (size_t line = 0; op->next && line < sizeof *op; line += CACHE_LINE)
            prefetch_to_write((char *)op->next + line);
    } else {
        op = allocate_op(store->trace);
        if (!op)
            return FAIL_NO_MEMORY();
    }
    if (!reserve_payload(op, bytes)) {
        op_recycle(store, op);
        return FAIL_NO_MEMORY();
    }
    if (bytes > 0)
        memcpy(op->payload, payload, bytes);
    op->next = NULL;
    op->kind = kind;
    atomic_store_explicit(&op->is_stopped, false, memory_order_relaxed);
    op->blocks_done = 0;
    *out = op;
    return KILN_OK;
}

void op_recycle(struct op_store *store, struct op *op)
{
    if (op->payload_capacity > KEPT_PAYLOAD_BYTES) {
        free(op->payload);
        op->payload = NULL;
        op->payload_capacity = 0;
    }
    op->next = store->ops;
    store->ops = op;
}

static void report(void *sink, int64_t block, const int64_t *values, const char *failure)
{
    struct op *op = sink;
    if (op->raised || atomic_exchange(&op->raised, true))
        return;
    op->raised_block = block;
    op->failure = failure;
    if (values)
        memcpy(op->raised_values, values, sizeof op->raised_values);
}

void op_set_launch(struct op *op, const struct launch *launch, const void *constant)
{
    if (launch->routine->queued++ == 0)
        refcount_retain(&launch->routine->owners);
    op->blocks = launch->blocks;
    op->launch.routine = launch->routine;
    op->launch.dispatch = launch->dispatch;
    op->launch.grid = grid_describe(launch, constant);
    op->launch.grid.kiln_report = report;
    op->launch.grid.kiln_sink = op;
    atomic_store_explicit(&op->raised, false, memory_order_relaxed);
}

void op_set_memory(struct op *op, void *dst, const void *src, size_t bytes)
{
    op->blocks = (int64_t)((bytes - 1) / MEMORY_BLOCK_BYTES + 1);
    op->memory.dst = dst;
    op->memory.src = src;
    op->memory.bytes = bytes;
}

void op_run(const struct op *op, int64_t first, int64_t end)
{
    if (op->kind == OP_LAUNCH) {
        dispatch_run(&op->launch.dispatch, &op->launch.grid, op->payload, first, end,
                     stop_guard_call);
        return;
    }
    const size_t offset = (size_t)first * MEMORY_BLOCK_BYTES;
    const size_t bytes = MIN((size_t)(end - first) * MEMORY_BLOCK_BYTES, op->memory.bytes - offset);
    if (op->kind == OP_COPY)
        memcpy(op->memory.dst + offset, op->memory.src + offset, bytes);
    else
        memset(op->memory.dst + offset, 0, bytes);
}

kiln_status record_create(struct op_store *store, struct cpu_record **out)
{
    struct cpu_record *record = store->records;
    if (record)
        store->records = record->next_spare;
    else
        record = malloc(sizeof *record);
    if (!record)
        return FAIL_NO_MEMORY();
    *record = (struct cpu_record){.base.owners = 1};
    *out = record;
    return KILN_OK;
}

void record_recycle(struct op_store *store, struct cpu_record *record)
{
    record->next_spare = store->records;
    store->records = record;
}

void op_store_free(struct op_store *store)
{
    while (store->ops) {
        struct op *op = store->ops;
        store->ops = op->next;
        free(op->payload);
        free(op);
    }
    while (store->records) {
        struct cpu_record *record = store->records;
        store->records = record->next_spare;
        free(record);
    }
}
