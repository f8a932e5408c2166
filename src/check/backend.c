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
#include "src/grid.h"

#include <stdlib.h>
#include <string.h>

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

static const struct event_calls event_calls;

static void destroy(struct engine *engine)
{
    struct checker *checker = checker_of(engine);
    heap_destroy(&checker->heap);
    map_free(&checker->functions);
    fibers_free(&checker->fibers);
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
    checker->cpus = opening->cpus;
    checker->engine.events = &event_calls;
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

static kiln_status mark(struct engine *engine, void *start, size_t bytes)
{
    struct checker *checker = lock(engine);
    return unlock(checker, memory_mark(&checker->memory, (struct extent){(uintptr_t)start, bytes},
                                       checker->serial));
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

static kiln_status make_room(struct stream *base)
{
    struct checker *checker = checker_of(base->engine);
    const struct check_stream *stream = stream_of(base);
    while (stream->length >= QUEUE_LIMIT && !base->is_amid_call)
        if (checker_wait(checker, stream->slot, middle_of(checker, stream),
                         engine_deadline(&checker->engine)) != KILN_OK)
            return FAIL(KILN_ERR_TIMEOUT, "nothing was queued, as the stream stayed full: %s",
                        kiln_last_error());
    return checker->closed ? FAIL(KILN_ERR_INVALID, "the device is closed") : KILN_OK;
}

/* Null if memory ran out. */
static struct op *create_op(struct stream *base, enum op_kind kind, const void *payload,
                            size_t bytes)
{
    struct op *op =
        aligned_alloc(LAYOUT_MAX_ALIGNMENT, sizeof *op + roundup(bytes, LAYOUT_MAX_ALIGNMENT));
    if (op)
        *op = (struct op){.kind = kind, .stream = stream_of(base)};
    if (op && bytes > 0)
        memcpy(op->payload, payload, bytes);
    return op;
}

/* On success the lock is held, and the caller fills in the op, pushes it and calls end(). */
static kiln_status begin(struct stream *base, enum op_kind kind, const void *payload, size_t bytes,
                         struct op **out)
{
    *out = create_op(base, kind, payload, bytes);
    if (!*out)
        return FAIL_NO_MEMORY();
    struct checker *checker = lock(base->engine);
    const kiln_status status = make_room(base);
    if (status == KILN_OK)
        return KILN_OK;
    free(*out);
    return unlock(checker, status);
}

static kiln_status sync_if_on_host(struct stream *base)
{
    struct checker *checker = checker_of(base->engine);
    return checker->memory.is_hosts ? sync_stream(checker, stream_of(base), CLOCK_NEVER) : KILN_OK;
}

/* `status` is that of the push. */
static kiln_status end(struct stream *base, kiln_status status)
{
    return unlock(checker_of(base->engine), status == KILN_OK ? sync_if_on_host(base) : status);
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

static struct check_record *record_of(struct event_record *base)
{
    return CONTAINER_OF(base, struct check_record, base);
}

static void lock_engine(struct engine *engine)
{
    lock(engine);
}

static void unlock_engine(struct engine *engine)
{
    unlock(checker_of(engine), KILN_OK);
}

static kiln_status push_for(struct stream *base, enum op_kind kind, struct check_record *record)
{
    struct op *op = create_op(base, kind, NULL, 0);
    if (!op)
        return FAIL_NO_MEMORY();
    op->record = record;
    return checker_push(checker_of(base->engine), op);
}

static kiln_status push_record(struct stream *base, struct event_record **out)
{
    struct check_record *record = calloc(1, sizeof *record);
    const kiln_status status = record ? push_for(base, OP_RECORD, record) : FAIL_NO_MEMORY();
    if (status != KILN_OK) {
        free(record);
        return status;
    }
    record->base.owners++;
    record->base.serial = checker_of(base->engine)->serial;
    record->slot = stream_of(base)->slot;
    record->order = order_retain(stream_of(base)->order);
    *out = &record->base;
    return KILN_OK;
}

static kiln_status push_wait(struct stream *base, struct event_record *record)
{
    return push_for(base, OP_WAIT, record_of(record));
}

/* The answer is from before the work that the question sets off, so a host that ignores it errs. */
static bool is_done(struct engine *engine, struct event_record *record)
{
    if (checker_has_done(checker_of(engine), record_of(record)->slot, record->serial))
        return true;
    checker_nudge(checker_of(engine), record_of(record)->slot, record->serial);
    return false;
}

static kiln_status await(struct engine *engine, struct event_record *record, int64_t deadline)
{
    return checker_wait(checker_of(engine), record_of(record)->slot, record->serial, deadline);
}

static kiln_status observe(struct engine *engine, struct event_record *base, bool reports)
{
    struct checker *checker = checker_of(engine);
    struct check_record *record = record_of(base);
    TRY(learn(checker, record->order, reports ? &record->findings : &checker->orphans));
    return reports ? findings_report(&record->findings) : KILN_OK;
}

static void free_record(struct engine *engine, struct event_record *base)
{
    (void)engine;
    findings_clear(&record_of(base)->findings);
    order_release(record_of(base)->order);
    free(record_of(base));
}

static const struct event_calls event_calls = {.lock = lock_engine,
                                               .unlock = unlock_engine,
                                               .make_room = make_room,
                                               .push_record = push_record,
                                               .push_wait = push_wait,
                                               .submit = sync_if_on_host,
                                               .is_done = is_done,
                                               .await = await,
                                               .observe = observe,
                                               .free_record = free_record};

#define CHECKER_CALLS                                                                              \
    .find_target = find_target, .close = close_checker, .destroy = destroy, .sync = sync_all,      \
    .allocate = allocate, .release = release, .mark = mark, .pin = pin, .unpin = unpin,            \
    .stream_create = stream_create, .stream_destroy = stream_destroy, .stream_sync = stream_sync,  \
    .copy = copy, .zero = zero, .write_constant = write_constant, .launch = launch,                \
    .choose_grid = grid_choose_on_cpu, EVENTS_CALLS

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
