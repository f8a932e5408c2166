/* Events for the back ends that run their own ops: `cpu` and the checking device. An event points
 * to its latest *record*. A record outlives that for as long as an op or a thread waits for it. */
#ifndef KILN_EVENTS_H
#define KILN_EVENTS_H

#include "src/backend.h"

/* A back end puts this at the start of a struct of its own. The engine's lock guards it. */
struct event_record {
    size_t owners;   /* the event, the ops that make or await the record, and each waiting thread */
    uint64_t serial; /* of the op that makes it */
    int64_t time;    /* when that op was reached */
};

/* What differs between the schedulers. All but `lock` are called with the lock held. */
struct event_calls {
    void (*lock)(struct engine *engine);
    void (*unlock)(struct engine *engine);

    /* Waits until the stream can take an op, letting go of the lock meanwhile. */
    kiln_status (*make_room)(struct stream *stream);

    /* These queue an op that makes a new record, of which the caller owns one share, or an op that
     * waits for one. `submit` follows either, and may let go of the lock. */
    kiln_status (*push_record)(struct stream *stream, struct event_record **out);
    kiln_status (*push_wait)(struct stream *stream, struct event_record *record);
    kiln_status (*submit)(struct stream *stream);

    bool (*is_done)(struct engine *engine, struct event_record *record);
    kiln_status (*await)(struct engine *engine, struct event_record *record, int64_t deadline);

    /* The host has seen the record done. With `reports`, it is given the errors behind it. */
    kiln_status (*observe)(struct engine *engine, struct event_record *record, bool reports);

    void (*free_record)(struct engine *engine, struct event_record *record);
};

/* With the lock held. Null does nothing. */
void event_record_release(struct engine *engine, struct event_record *record);

kiln_status events_create(struct engine *engine, struct event **out);
void events_destroy(struct event *event);
kiln_status events_record(struct event *event, struct stream *stream);
kiln_status events_wait(struct stream *stream, struct event *event);
kiln_status events_query(struct event *event, bool *done);
kiln_status events_sync(struct event *event);
kiln_status events_elapsed(struct event *start, struct event *end, double *seconds);

/* Their places in a struct backend. */
#define EVENTS_CALLS                                                                               \
    .event_create = events_create, .event_destroy = events_destroy, .event_record = events_record, \
    .stream_wait = events_wait, .event_query = events_query, .event_sync = events_sync,            \
    .event_elapsed = events_elapsed

#endif
