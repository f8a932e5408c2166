/* The checking device, behind `cpu` and `host` under check=on.
 *
 * All streams' ops stand in one queue, and one worker runs them in that order, when somebody waits.
 * Whether two ops race does not rest on that order, but on the one that the program asked for: see
 * order.h. Device memory is shut while the worker rests.
 *
 * One lock guards all but the worker's own. It is never held while an op runs. */
#ifndef KILN_CHECK_CHECKER_H
#define KILN_CHECK_CHECKER_H

#include "src/check/history.h"
#include "src/check/loans.h"
#include "src/check/memory.h"

/* Three times a kernel's share on `cpu`, as unoptimised code takes more. */
#define WORKER_STACK_BYTES (18 * MIB)

struct stream {
    struct queue queue;
    size_t owners; /* the handle, and each queued op */
    size_t lane;
    uint64_t number;     /* from 1 */
    struct order *order; /* of its latest op */
    struct findings findings;
};

/* It passes to a new stream once the host knows all of the old one's ops to be done. */
struct lane {
    struct stream *stream; /* null once that is gone */
    uint64_t serial;       /* of its latest op */
};

/* One record of an event. */
struct mark {
    size_t owners; /* the event while this is its latest, and the ops that record or await it */
    uint64_t serial;
    struct order *order;
    int64_t time;
    struct findings findings;
};

enum op_kind { OP_LAUNCH, OP_COPY, OP_RECORD, OP_WAIT };

struct op {
    STAILQ_ENTRY(op) link;
    enum op_kind kind;
    uint64_t serial;
    struct stream *stream;
    struct order *order;   /* what comes before it, and itself */
    struct order *settled; /* what the host knew to be done, which comes before all later ops too */
    struct mark *mark;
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
    const struct rtc *rtc;
    struct memory memory;
    struct history history;
    pthread_t worker;

    pthread_mutex_t lock;
    pthread_cond_t work, progress; /* for the worker, and for waiters */
    bool closed, stopping, is_running;
    int waiters;
    STAILQ_HEAD(, op) ops;
    uint64_t serial, wanted, done; /* the latest op to be queued, to be waited for, and to end */
    int64_t queued_since;          /* or since an op last ran, if that is later */
    struct order *known;           /* what the host knows to be done */
    struct lane *lanes;
    size_t lane_count;
    uint64_t streams;
    struct findings orphans; /* of destroyed streams */
    struct loans loans;
};

/* ---- queue.c: with the lock held ---- */

kiln_status checker_add_stream(struct checker *checker, struct stream **out);
void checker_release_stream(struct checker *checker, struct stream *stream);
void checker_release_mark(struct mark *mark);

/* Gives an op, whose kind and stream are set, its place. It is freed on failure. */
kiln_status checker_push(struct checker *checker, struct op *op);

/* Removes the first op, which has run and found `findings`. */
void checker_pop(struct checker *checker, struct findings *findings);

/* ---- worker.c ---- */

/* Without the lock. */
kiln_status checker_start(struct checker *checker);
void checker_stop(struct checker *checker);

/* Has the ops up to `serial` run, without waiting for that. */
void checker_want(struct checker *checker, uint64_t serial);

/* And waits, letting go of the lock meanwhile. */
kiln_status checker_wait(struct checker *checker, uint64_t serial, int64_t deadline);

#endif
