/* The order of ops. A stream whose head may have unclaimed blocks is *ready*; one whose head waits
 * for an event is *parked*, and holds no thread. */
#ifndef KILN_CPU_STREAM_H
#define KILN_CPU_STREAM_H

#include "src/cpu/executor.h"

#define NO_SERIAL UINT64_MAX

/* The executor's `offer` is 0, or the first ready op's serial times 2, plus this if some ready op
 * may have no runner. */
#define OFFER_URGENT 1

struct cpu_stream {
    struct stream base;
    int owners; /* the handle, the ops while there are any, and each waiter */
    bool ready;
    struct op *head, *tail;
    size_t length;
    uint64_t wake_after;  /* the earliest serial that a waiter needs done, or NO_SERIAL */
    int spinning_waiters; /* those that will lead the next op if they are left to */
    LIST_HEAD(, waiter) waiters;
    struct fault fault;
    struct cpu_stream *next_parked;
    TAILQ_ENTRY(cpu_stream) all_link, busy_link, ready_link;
    struct estimate estimates[ESTIMATES];

    /* Of the head. */
    struct deal deal;     /* its `op` is null until the head has had a runner */
    int runners;          /* that have not left it yet */
    int vacant_shares;    /* that no runner has been given */
    uint32_t *given;      /* for each share, the latest deal in which it was given to a runner */
    struct effort effort; /* of the runners that have left */

    /* The head's, or NO_SERIAL: every op before it is done. Waiters spin on it without the lock. */
    _Alignas(CACHE_PAIR) atomic_uint_least64_t head_serial;
    struct share shares[]; /* one for each of the executor's `cores` */
};

static inline struct executor *executor_of(const struct cpu_stream *stream)
{
    return CONTAINER_OF(stream->base.engine, struct executor, engine);
}

kiln_status stream_create(struct executor *executor, struct cpu_stream **out);

/* The last owner passes the stream's fault to the device. */
void stream_release(struct cpu_stream *stream);

/* Appends an op, which becomes the stream's. */
void stream_push(struct cpu_stream *stream, struct op *op);

/* Removes `count` ops that have run, and moves on this stream and those that waited for it. The
 * stream may be freed. Returns the routines that only those ops owned, through `next_unused`. */
struct routine *stream_finish(struct cpu_stream *stream, size_t count);

/* Deals out the head's blocks, if that has not been done. */
void stream_deal(struct cpu_stream *stream);

/* Gives out the share `preferred` if that is vacant, and returns it. Else, with `or_any`, another;
 * or NO_SHARE. */
int stream_give_share(struct cpu_stream *stream, int preferred, bool or_any);

/* Takes the stream off the ready list; with `again`, puts it back at the end. */
void stream_leave_ready(struct cpu_stream *stream, bool again);

#endif
