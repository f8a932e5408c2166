/* The checker behind the back-end table. */
#include "base/clock.h"
#include "base/common.h"
#include "src/check/arena.h"
#include "src/check/checker.h"
#include "src/check/findings.h"
#include "src/check/history.h"
#include "src/check/loans.h"
#include "src/check/memory.h"
#include "src/check/order.h"
#include "src/check/queue.h"
#include "src/check/worker.h"

#include <stdlib.h>
#include <string.h>

struct check_event {
    struct event base;
    struct mark *latest; /* null if never recorded */
};

static struct checker *checker_of(struct engine *engine)
{
    return CONTAINER_OF(engine, struct checker, engine);
}

static struct checker *lock(struct engine *engine)
{
    pthread_mutex_lock(&checker_of(engine)->lock);
    return checker_of(engine);
}

static kiln_status unlock(struct checker *checker, kiln_status status)
{
    pthread_mutex_unlock(&checker->lock);
    return status;
}

static struct check_stream *stream_of(struct stream *base)
{
    return CONTAINER_OF(base, struct check_stream, base);
}

static struct check_event *event_of(struct event *marker)
{
    return CONTAINER_OF(marker, struct check_event, base);
}

/* ---- Waiting ---- */

/* The host now knows that the ops of `order` are done, so they come before all that it queues. */
static kiln_status learn(struct checker *checker, const struct order *order,
                         struct findings *findings)
{
    struct order *known = order_join(checker->known, order, checker->slot_count);
    if (order) /* or the stream has had no op */
        loans_end(&checker->loans, order, findings);
    loans_arm(&checker->loans, findings);
    if (!known)
        return FAIL_NO_MEMORY();
    order_release(checker->known);
    checker->known = known;
    return KILN_OK;
}

static kiln_status sync_stream(struct checker *checker, struct check_stream *stream,
                               int64_t deadline)
{
    struct order *order = order_retain(stream->order);
    kiln_status status =
        checker_wait(checker, stream->slot, order_at(order, stream->slot), deadline);
    if (status == KILN_OK)
        status = learn(checker, order, &stream->findings);
    order_release(order);
    return status;
}

static kiln_status sync_streams(struct checker *checker, int64_t deadline)
{
    struct order *order = order_join(NULL, NULL, checker->slot_count);
    if (!order)
        return FAIL_NO_MEMORY();
    for (size_t slot = 0; slot < order->slots; slot++)
        order->serials[slot] = checker->slots[slot].serial;
    kiln_status status = checker_wait(checker, ALL_SLOTS, checker->serial, deadline);
    if (status == KILN_OK)
        status = learn(checker, order, &checker->orphans);
    order_release(order);
    return status;
}

static kiln_status hand_over(struct findings *findings)
{
    const kiln_status status = findings_report(findings);
    findings_clear(findings);
    return status;
}

static kiln_status hand_over_all(struct checker *checker)
{
    for (size_t slot = 0; slot < checker->slot_count; slot++) {
        struct check_stream *stream = checker->slots[slot].stream;
        if (stream) {
            findings_inherit(&checker->orphans, &stream->findings);
            findings_clear(&stream->findings);
        }
    }
    return hand_over(&checker->orphans);
}

static kiln_status sync_all(struct engine *engine, bool collect)
{
    struct checker *checker = lock(engine);
    const kiln_status status = sync_streams(checker, engine_deadline(&checker->engine));
    return unlock(checker, status == KILN_OK && collect ? hand_over_all(checker) : status);
}

static kiln_status stream_sync(struct stream *base)
{
    struct checker *checker = lock(base->engine);
    struct check_stream *stream = stream_of(base);
    stream->owners++;
    kiln_status status = sync_stream(checker, stream, engine_deadline(&checker->engine));
    if (status == KILN_OK)
        status = hand_over(&stream->findings);
    checker_release_stream(checker, stream);
    return unlock(checker, status);
}

/* ---- The engine ---- */

static void destroy(struct engine *engine)
{
    struct checker *checker = checker_of(engine);
    memory_destroy(&checker->memory);
    findings_clear(&checker->orphans);
    order_release(checker->known);
    free(checker->slots);
    free(checker->workers);
    pthread_mutex_destroy(&checker->lock);
    free(checker);
}

static kiln_status open_checker(const struct opening *opening, bool is_hosts, struct engine **out)
{
    struct checker *checker = calloc(1, sizeof *checker);
    if (!checker)
        return FAIL_NO_MEMORY();
    checker->engine.threads = 1;
    checker->log = opening->log;
    checker->rtc = opening->rtc;
    pthread_mutex_init(&checker->lock, NULL);
    pthread_cond_init(&checker->work, NULL);
    pthread_cond_init(&checker->progress, NULL);
    STAILQ_INIT(&checker->ops);
    kiln_status status = memory_init(&checker->memory, is_hosts,
                                     (size_t)opening->options->values[OPTION_CONSTANT_SIZE].number);
    if (status == KILN_OK)
        status = checker_start(checker);
    if (status != KILN_OK) {
        destroy(&checker->engine);
        return status;
    }
    if (!opening->rtc->target.checked)
        log_write(
            checker->log, KILN_LOG_WARN,
            "check=on cannot see what kernels do, so their bounds, pointers, unwritten reads, "
            "races and barriers are not checked; copies, host dereferences and leaks are (%s)",
            opening->rtc->cc.compiler.absence.message);
    *out = &checker->engine;
    return KILN_OK;
}

static kiln_status find_target(int ordinal, struct target *out)
{
    (void)ordinal;
    *out = (struct target){.checked = true};
    return KILN_OK;
}

static kiln_status open_cpu(const struct opening *opening, struct engine **out)
{
    return open_checker(opening, false, out);
}

static kiln_status open_host(const struct opening *opening, struct engine **out)
{
    return open_checker(opening, true, out);
}

static void close_checker(struct engine *engine)
{
    struct checker *checker = lock(engine);
    checker->closed = true;
    checker_wait(checker, ALL_SLOTS, checker->serial, CLOCK_NEVER);
    loans_end(&checker->loans, NULL, &checker->orphans);
    if (unlock(checker, hand_over_all(checker)) != KILN_OK)
        log_write(checker->log, KILN_LOG_WARN,
                  "the device closed with an error that no sync saw: %s", kiln_last_error());
    checker_stop(checker);
    history_clear(&checker->history);

    struct text leaks = {0};
    memory_list_leaks(&checker->memory, &leaks);
    if (leaks.data)
        log_write(checker->log, KILN_LOG_WARN, "%s", leaks.data);
    text_free(&leaks);
}

/* The same grid, so that sums of floats come out the same. */
static kiln_status choose_grid(struct engine *engine, struct routine *routine, kiln_grid *grid,
                               void **code)
{
    return cpu_backend.choose_grid(engine, routine, grid, code);
}

/* ---- Memory ---- */

static kiln_status allocate(struct engine *engine, size_t bytes, struct allocation **out)
{
    struct checker *checker = lock(engine);
    return unlock(checker, memory_claim(&checker->memory, bytes, (size_t)engine->memory_limit,
                                        checker->serial, out));
}

static void release(struct engine *engine, struct allocation *allocation)
{
    struct checker *checker = lock(engine);
    memory_retire(&checker->memory, allocation, checker->serial);
    if (!checker->running)
        memory_collect(&checker->memory, checker->done + 1);
    unlock(checker, KILN_OK);
}

static kiln_status pin(struct engine *engine, void *start, size_t bytes)
{
    return memory_pin(&checker_of(engine)->memory, (struct extent){(uintptr_t)start, bytes});
}

static void unpin(struct engine *engine, void *start)
{
    memory_unpin(&checker_of(engine)->memory, (uintptr_t)start);
}

/* ---- Streams ---- */

static kiln_status stream_create(struct engine *engine, struct stream **out)
{
    struct checker *checker = lock(engine);
    struct check_stream *stream = NULL;
    const kiln_status status = checker_add_stream(checker, &stream);
    *out = stream ? &stream->base : NULL;
    return unlock(checker, status);
}

static void stream_destroy(struct stream *base)
{
    struct checker *checker = lock(base->engine);
    checker_release_stream(checker, stream_of(base));
    unlock(checker, KILN_OK);
}

static uint64_t middle_of(const struct checker *checker, const struct check_stream *stream)
{
    const struct op *op = STAILQ_FIRST(&checker->ops);
    for (size_t passed = 0; (passed += op->stream == stream) < stream->length / 2;)
        op = STAILQ_NEXT(op, link);
    return op->serial;
}

static kiln_status make_room(struct checker *checker, const struct check_stream *stream)
{
    while (stream->length >= QUEUE_LIMIT)
        if (checker_wait(checker, stream->slot, middle_of(checker, stream),
                         engine_deadline(&checker->engine)) != KILN_OK)
            return FAIL(KILN_ERR_TIMEOUT, "nothing was queued, as the stream stayed full: %s",
                        kiln_last_error());
    return checker->closed ? FAIL(KILN_ERR_INVALID, "the device is closed") : KILN_OK;
}

/* On success the lock is held, and the caller fills in the op, pushes it and calls end(). */
static kiln_status begin(struct stream *base, enum op_kind kind, const void *payload, size_t bytes,
                         struct op **out)
{
    struct op *op =
        aligned_alloc(LAYOUT_MAX_ALIGNMENT, sizeof *op + roundup(bytes, LAYOUT_MAX_ALIGNMENT));
    if (!op)
        return FAIL_NO_MEMORY();
    *op = (struct op){.kind = kind, .stream = stream_of(base)};
    if (bytes > 0)
        memcpy(op->payload, payload, bytes);
    struct checker *checker = lock(base->engine);
    const kiln_status status = make_room(checker, op->stream);
    if (status != KILN_OK) {
        free(op);
        return unlock(checker, status);
    }
    *out = op;
    return KILN_OK;
}

/* `status` is that of the push. */
static kiln_status end(struct stream *base, kiln_status status)
{
    struct checker *checker = checker_of(base->engine);
    if (status == KILN_OK && checker->memory.is_hosts)
        status = sync_stream(checker, stream_of(base), CLOCK_NEVER);
    return unlock(checker, status);
}

static kiln_status submit(struct stream *base, struct op *op)
{
    return end(base, checker_push(checker_of(base->engine), op));
}

static void set_copy(struct op *op, const char *call, void *dst, const void *src, size_t bytes)
{
    op->copy.call = call;
    op->copy.dst = dst;
    op->copy.src = src;
    op->copy.bytes = bytes;
}

static kiln_status copy(struct stream *base, void *dst, const void *src, size_t bytes)
{
    struct checker *checker = checker_of(base->engine);
    struct check_stream *stream = stream_of(base);
    const bool to_host = !arena_covers(&checker->memory.arena, (uintptr_t)dst);
    const bool from_host = !arena_covers(&checker->memory.arena, (uintptr_t)src);
    struct op *op = NULL;
    TRY(begin(base, OP_COPY, NULL, 0, &op));
    set_copy(op,
             to_host == from_host ? "kiln_copy_on_device"
             : to_host            ? "kiln_copy_to_host"
                                  : "kiln_copy_to_device",
             dst, src, bytes);
    const kiln_status status = checker_push(checker, op);
    const struct loan loan = {.extent = {(uintptr_t)(to_host ? dst : src), bytes},
                              .is_destination = to_host,
                              .slot = stream->slot,
                              .serial = checker->serial,
                              .stream = stream->number};
    if (status == KILN_OK && to_host != from_host && !checker->memory.is_hosts)
        loans_add(&checker->loans, loan, &stream->findings);
    return end(base, status);
}

static kiln_status zero(struct stream *base, void *dst, size_t bytes)
{
    struct op *op = NULL;
    TRY(begin(base, OP_COPY, NULL, 0, &op));
    set_copy(op, "kiln_zero", dst, NULL, bytes);
    return submit(base, op);
}

static kiln_status write_constant(struct stream *base, size_t offset, const void *src, size_t bytes)
{
    char *constant = checker_of(base->engine)->memory.constant->allocation.start;
    struct op *op = NULL;
    TRY(begin(base, OP_COPY, src, bytes, &op));
    set_copy(op, "kiln_write_constant", constant + offset, op->payload, bytes);
    return submit(base, op);
}

static kiln_status launch(struct stream *base, const struct launch *launch)
{
    struct op *op = NULL;
    TRY(begin(base, OP_LAUNCH, launch->args, launch->routine->kernel->arguments.bytes, &op));
    op->launch = *launch;
    op->launch.args = op->payload;
    return submit(base, op);
}

/* ---- Events ---- */

static kiln_status event_create(struct engine *engine, struct event **out)
{
    struct check_event *event = malloc(sizeof *event);
    if (!event)
        return FAIL_NO_MEMORY();
    *event = (struct check_event){{engine}, NULL};
    *out = &event->base;
    return KILN_OK;
}

static void event_destroy(struct event *marker)
{
    struct checker *checker = lock(marker->engine);
    checker_release_mark(event_of(marker)->latest);
    unlock(checker, KILN_OK);
    free(event_of(marker));
}

static kiln_status event_record(struct event *marker, struct stream *base)
{
    struct checker *checker = checker_of(base->engine);
    struct op *op = NULL;
    TRY(begin(base, OP_RECORD, NULL, 0, &op));
    struct mark *mark = op->mark = calloc(1, sizeof *mark);
    if (!mark) {
        free(op);
        return end(base, FAIL_NO_MEMORY());
    }
    mark->owners = 1;
    const kiln_status status = checker_push(checker, op);
    mark->slot = stream_of(base)->slot;
    mark->serial = checker->serial;
    mark->order = order_retain(stream_of(base)->order);
    checker_release_mark(status == KILN_OK ? event_of(marker)->latest : mark);
    if (status == KILN_OK)
        event_of(marker)->latest = mark;
    return end(base, status);
}

static kiln_status stream_wait(struct stream *base, struct event *marker)
{
    struct op *op = NULL;
    TRY(begin(base, OP_WAIT, NULL, 0, &op));
    op->mark = event_of(marker)->latest;
    if (op->mark)
        return submit(base, op);
    free(op);
    return unlock(checker_of(base->engine), KILN_OK);
}

static kiln_status see(struct checker *checker, struct mark *mark)
{
    TRY(learn(checker, mark->order, &mark->findings));
    return findings_report(&mark->findings);
}

/* The answer is from before the work that the question sets off, so a host that ignores it errs. */
static bool has_passed(struct checker *checker, const struct mark *mark)
{
    if (checker_has_done(checker, mark->slot, mark->serial))
        return true;
    checker_nudge(checker, mark->slot, mark->serial);
    return false;
}

static kiln_status event_query(struct event *marker, bool *done)
{
    struct checker *checker = lock(marker->engine);
    struct mark *mark = event_of(marker)->latest;
    *done = !mark || has_passed(checker, mark);
    return unlock(checker, mark && *done ? see(checker, mark) : KILN_OK);
}

static kiln_status event_sync(struct event *marker)
{
    struct checker *checker = lock(marker->engine);
    struct mark *mark = event_of(marker)->latest;
    if (!mark)
        return unlock(checker, KILN_OK);
    mark->owners++; /* another thread may record the event again meanwhile */
    kiln_status status =
        checker_wait(checker, mark->slot, mark->serial, engine_deadline(&checker->engine));
    if (status == KILN_OK)
        status = see(checker, mark);
    checker_release_mark(mark);
    return unlock(checker, status);
}

static kiln_status event_time(struct event *marker, int64_t *out)
{
    struct checker *checker = lock(marker->engine);
    struct mark *mark = event_of(marker)->latest;
    if (!mark || !has_passed(checker, mark))
        return unlock(checker, FAIL(KILN_ERR_INVALID, "an event %s",
                                    mark ? "is not done: sync it first" : "was never recorded"));
    *out = mark->time;
    return unlock(checker, learn(checker, mark->order, &checker->orphans));
}

static kiln_status event_elapsed(struct event *start, struct event *stop, double *seconds)
{
    int64_t times[2];
    TRY(event_time(start, &times[0]));
    TRY(event_time(stop, &times[1]));
    *seconds = (double)(times[1] - times[0]) / (double)SECOND;
    return KILN_OK;
}

#define CHECKER_CALLS                                                                              \
    .find_target = find_target, .close = close_checker, .destroy = destroy, .sync = sync_all,      \
    .allocate = allocate, .release = release, .pin = pin, .unpin = unpin,                          \
    .stream_create = stream_create, .stream_destroy = stream_destroy, .stream_sync = stream_sync,  \
    .stream_wait = stream_wait, .copy = copy, .zero = zero, .write_constant = write_constant,      \
    .launch = launch, .choose_grid = choose_grid, .event_create = event_create,                    \
    .event_destroy = event_destroy, .event_record = event_record, .event_query = event_query,      \
    .event_sync = event_sync, .event_elapsed = event_elapsed

const struct backend checked_cpu_backend = {
    .about = {"cpu", "`cpu` under check=on"},
    .open = open_cpu,
    CHECKER_CALLS,
};

const struct backend checked_host_backend = {
    .about = {"host", "`host` under check=on"},
    .uses_host_memory = true,
    .open = open_host,
    CHECKER_CALLS,
};
