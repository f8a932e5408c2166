#include "src/events.h"

#include "base/common.h"

#include <stdlib.h>

struct recorded_event {
    struct event base;
    struct event_record *latest; /* null if it was never recorded */
};

static struct event_record **latest_of(struct event *event)
{
    return &CONTAINER_OF(event, struct recorded_event, base)->latest;
}

static const struct event_calls *lock(struct engine *engine)
{
    engine->events->lock(engine);
    return engine->events;
}

static kiln_status unlock(struct engine *engine, kiln_status status)
{
    engine->events->unlock(engine);
    return status;
}

void event_record_release(struct engine *engine, struct event_record *record)
{
    if (record && --record->owners == 0)
        engine->events->free_record(engine, record);
}

kiln_status events_create(struct engine *engine, struct event **out)
{
    struct recorded_event *event = malloc(sizeof *event);
    if (!event)
        return FAIL_NO_MEMORY();
    *event = (struct recorded_event){{engine}, NULL};
    *out = &event->base;
    return KILN_OK;
}

void events_destroy(struct event *event)
{
    lock(event->engine);
    event_record_release(event->engine, *latest_of(event));
    unlock(event->engine, KILN_OK);
    free(CONTAINER_OF(event, struct recorded_event, base));
}

static kiln_status record_locked(const struct event_calls *calls, struct event *event,
                                 struct stream *stream)
{
    struct event_record *record = NULL;
    TRY(calls->make_room(stream));
    TRY(calls->push_record(stream, &record));
    event_record_release(event->engine, *latest_of(event));
    *latest_of(event) = record;
    return calls->submit(stream);
}

kiln_status events_record(struct event *event, struct stream *stream)
{
    return unlock(event->engine, record_locked(lock(event->engine), event, stream));
}

static kiln_status wait_locked(const struct event_calls *calls, struct stream *stream,
                               struct event *event)
{
    TRY(calls->make_room(stream));
    if (!*latest_of(event))
        return KILN_OK;
    TRY(calls->push_wait(stream, *latest_of(event)));
    return calls->submit(stream);
}

kiln_status events_wait(struct stream *stream, struct event *event)
{
    return unlock(event->engine, wait_locked(lock(event->engine), stream, event));
}

/* Another thread may record the event again while a call lets go of the lock. */
static struct event_record *retain_latest(struct event *event)
{
    struct event_record *record = *latest_of(event);
    if (record)
        record->owners++;
    return record;
}

static kiln_status release_and_unlock(struct engine *engine, struct event_record *record,
                                      kiln_status status)
{
    event_record_release(engine, record);
    return unlock(engine, status);
}

kiln_status events_query(struct event *event, bool *done)
{
    struct engine *engine = event->engine;
    const struct event_calls *calls = lock(engine);
    struct event_record *record = retain_latest(event);
    *done = !record || calls->is_done(engine, record);
    return release_and_unlock(engine, record,
                              record && *done ? calls->observe(engine, record, true) : KILN_OK);
}

kiln_status events_sync(struct event *event)
{
    struct engine *engine = event->engine;
    const struct event_calls *calls = lock(engine);
    struct event_record *record = retain_latest(event);
    kiln_status status = record ? calls->await(engine, record, engine_deadline(engine)) : KILN_OK;
    if (record && status == KILN_OK)
        status = calls->observe(engine, record, true);
    return release_and_unlock(engine, record, status);
}

static kiln_status read_time(struct event *event, int64_t *out)
{
    struct engine *engine = event->engine;
    const struct event_calls *calls = lock(engine);
    struct event_record *record = retain_latest(event);
    if (!record || !calls->is_done(engine, record))
        return release_and_unlock(
            engine, record,
            FAIL(KILN_ERR_INVALID, "an event %s",
                 record ? "is not done: sync it first" : "was never recorded"));
    *out = record->time;
    return release_and_unlock(engine, record, calls->observe(engine, record, false));
}

kiln_status events_elapsed(struct event *start, struct event *end, double *seconds)
{
    int64_t times[2];
    TRY(read_time(start, &times[0]));
    TRY(read_time(end, &times[1]));
    *seconds = (double)(times[1] - times[0]) / (double)SECOND;
    return KILN_OK;
}
