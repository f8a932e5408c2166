/* What a stream holds: ops, and the records of events. Both are recycled, so that a steady state
 * allocates nothing. */
#ifndef KILN_CPU_OP_H
#define KILN_CPU_OP_H

#include "base/common.h"
#include "src/events.h"
#include "src/fault.h"

struct cpu_record {
    struct event_record base;
    bool done;
    struct fault fault;
    struct cpu_stream *stream; /* where it is queued, until it is done */
    struct cpu_stream *parked; /* the streams that await it, through `next_parked` */
    struct cpu_record *next_spare;
};

enum op_kind { OP_LAUNCH, OP_COPY, OP_ZERO, OP_RECORD, OP_WAIT };

/* With a trace, one follows each op in memory. Its runners write it, and the last one reads it. */
struct op_times {
    struct trace *trace;
    atomic_int_least64_t start, end; /* 0 until it runs, or parks its stream */
    _Atomic(const char *) tier;
};

struct op {
    /* What runners read. Nobody writes it while they run, so it stays in their caches. */
    _Alignas(CACHE_LINE) enum op_kind kind;
    atomic_bool is_stopped; /* but for this */
    void *payload;          /* a launch's arguments, or a constant write's bytes */
    struct op_times *times; /* null without a trace */
    union {
        struct {
            struct dispatch dispatch;
            struct kiln_block_ grid;
            struct routine *routine;
        } launch;
        struct {
            char *dst;
            const char *src;
            size_t bytes;
        } memory;
        struct cpu_record *record;
    };

    _Alignas(CACHE_LINE) struct op *next;
    uint64_t serial;     /* the order in which ops were queued, across the executor */
    int64_t blocks;      /* how many it has */
    int64_t blocks_done; /* how many have run, by runners that have since left it */
    size_t payload_capacity;
    atomic_bool raised; /* the block that sets it writes the next three */
    int64_t raised_block, raised_values[4];
    const char *failure; /* in the routine's code, or null */
};

/* Zeroed but for `trace`, it is empty. */
struct op_store {
    struct trace *trace; /* may be null */
    struct op *ops;
    struct cpu_record *records;
};

kiln_status op_create(struct op_store *store, enum op_kind kind, const void *payload, size_t bytes,
                      struct op **out);
void op_recycle(struct op_store *store, struct op *op);
void op_set_launch(struct op *op, const struct launch *launch, const void *constant);
void op_set_memory(struct op *op, void *dst, const void *src, size_t bytes);

/* Runs the blocks first..end-1. */
void op_run(const struct op *op, int64_t first, int64_t end);

/* The new record has one owner. */
kiln_status record_create(struct op_store *store, struct cpu_record **out);
void record_recycle(struct op_store *store, struct cpu_record *record);

void op_store_free(struct op_store *store);

#endif
