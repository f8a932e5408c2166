/* The checking device, behind `cpu` and `host` under check=on.
 *
 * All streams' ops stand in one queue, and run one at a time in that order, when somebody waits.
 * Only a kernel that spins is overtaken: it keeps its thread, and another worker runs the ops that
 * need not wait for it. Whether two ops race does not rest on the order in which they run, but on
 * the one that the program asked for: see order.h. Device memory is shut while no op has the turn.
 *
 * One lock guards all but the worker's own, which passes on with the turn.
 * It is never held while an op runs. */
#ifndef KILN_CHECK_CHECKER_H
#define KILN_CHECK_CHECKER_H

#include "src/check/fiber.h"
#include "src/check/heap.h"
#include "src/check/history.h"
#include "src/check/loans.h"
#include "src/check/map.h"
#include "src/check/memory.h"
#include "src/events.h"

/* A kernel that has no hooks runs on it. */
#define WORKER_STACK_BYTES (8 * MIB)

#define ALL_SLOTS SIZE_MAX

struct check_stream {
    struct stream base;
    size_t owners; /* the handle, and each queued op */
    size_t slot, length;
    uint64_t number;     /* from 1 */
    struct order *order; /* of its latest op */
    struct findings findings;
};

/* It passes to a new stream once the host knows all of the old one's ops to be done. */
struct slot {
    struct check_stream *stream; /* null once that is gone */
    uint64_t serial, done;       /* its latest op to be queued, and to end */
};

struct check_record {
    struct event_record base;
    size_t slot;
    struct order *order;
    struct findings findings;
};

enum op_kind { OP_LAUNCH, OP_COPY, OP_RECORD, OP_WAIT };

struct op {
    STAILQ_ENTRY(op) link;
    enum op_kind kind;
    uint64_t serial, previous; /* its own, and that of its slot's op before it */
    uint64_t turn;             /* the number of its latest, or 0 until it starts */
    struct check_stream *stream;
    struct order *order;   /* what comes before it, and itself */
    struct order *settled; /* what the host knew to be done, which comes before all later ops too */
    struct check_record *record;
    struct launch launch;
    struct {
        const char *call;
        void *dst;
        const void *src; /* null to zero */
        size_t bytes;
    } copy;
    /* A launch's arguments, or a constant write's bytes. */
    _Alignas(LAYOUT_MAX_ALIGNMENT) unsigned char payload[];
};

struct checker {
    struct engine engine;
    const struct log *log;
    const struct cpus *cpus;
    struct memory memory;
    struct history history;
    struct map functions; /* whose addresses kernels have taken */
    struct heap heap;
    struct fiber *fibers; /* spare ones; the worker's own */

    pthread_mutex_t lock;
    pthread_cond_t work, progress; /* for workers, and for waiters */
    pthread_t *workers;
    size_t worker_count, busy_workers;
    bool closed, stopping;
    int waiters;
    STAILQ_HEAD(, op) ops;
    struct op *running; /* it has the turn */
    uint64_t turns;
    uint64_t serial, wanted; /* the latest op to be queued, and to be waited for */
    uint64_t done;           /* all ops up to this one have ended */
    int64_t queued_since;    /* or since an op last ran, if that is later */
    bool is_unasked;         /* the ops run because the host did not wait for them in time */
    bool is_polled;          /* and one of those was a kernel that touched the host's memory */
    struct order *known;     /* what the host knows to be done */
    struct slot *slots;
    size_t slot_count;
    uint64_t streams;
    struct findings orphans; /* of destroyed streams */
    struct loans loans;
};

#endif
