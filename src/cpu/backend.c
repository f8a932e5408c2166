/* The `cpu` and `host` back ends: the executor behind the back-end table. */
#include "base/pages.h"
#include "src/cpu/memory.h"
#include "src/cpu/pool.h"
#include "src/cpu/wait.h"
#include "src/cpu/worker.h"
#include "src/grid.h"

#include <stdlib.h>

static const struct event_calls event_calls;

static struct executor *lock(struct engine *engine)
{
    struct executor *executor = CONTAINER_OF(engine, struct executor, engine);
    executor_lock(executor);
    return executor;
}

static kiln_status unlock(struct executor *executor, kiln_status status)
{
    executor_unlock(executor);
    return status;
}

static struct cpu_stream *stream_of(struct stream *base)
{
    return CONTAINER_OF(base, struct cpu_stream, base);
}

/* ---- The engine ---- */

static void destroy(struct engine *engine)
{
    struct executor *executor = CONTAINER_OF(engine, struct executor, engine);
    op_store_free(&executor->spares);
    pages_unmap(executor->constant, executor->constant_bytes);
    pthread_mutex_destroy(&executor->lock);
    free(executor);
}

static kiln_status open_executor(const struct opening *opening, bool synchronous,
                                 struct engine **out)
{
    const struct options *options = opening->options;
    const int given = (int)options->values[OPTION_THREADS].number;
    const int threads = given > 0 ? given : opening->cpus->count;
    const size_t constant_bytes = MAX(1, (size_t)options->values[OPTION_CONSTANT_SIZE].number);
    struct executor *executor = aligned_alloc(CACHE_PAIR, sizeof *executor);
    if (!executor)
        return FAIL_NO_MEMORY();
    *executor = (struct executor){
        .engine = {.events = &event_calls, .threads = threads},
        .log = opening->log,
        .builder = &opening->rtc->builder,
        .cpus = opening->cpus,
        .cores = MIN(threads, opening->cpus->count),
        .synchronous = synchronous,
        .constant = pages_map(constant_bytes, 0),
        .constant_bytes = constant_bytes,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .progress = PTHREAD_COND_INITIALIZER,
        .spares = {.trace = opening->log->trace},
    };
    TAILQ_INIT(&executor->streams);
    TAILQ_INIT(&executor->busy);
    TAILQ_INIT(&executor->ready);
    STAILQ_INIT(&executor->retired);
    const kiln_status status = executor->constant ? workers_start(executor) : FAIL_NO_MEMORY();
    if (status == KILN_OK)
        *out = &executor->engine;
    else
        destroy(&executor->engine);
    return status;
}

static kiln_status open_cpu(const struct opening *opening, struct engine **out)
{
    return open_executor(opening, false, out);
}

static kiln_status open_host(const struct opening *opening, struct engine **out)
{
    return open_executor(opening, true, out);
}

/* Clears every fault, and returns that of the earliest launch. */
static kiln_status collect_faults(struct executor *executor)
{
    struct fault earliest = executor->orphan_fault;
    executor->orphan_fault.serial = 0;
    struct cpu_stream *stream = NULL;
    TAILQ_FOREACH(stream, &executor->streams, all_link) {
        fault_merge_earliest(&earliest, &stream->fault);
        stream->fault.serial = 0;
    }
    return fault_report(&earliest);
}

static kiln_status sync_all(struct engine *engine, bool collect)
{
    struct executor *executor = lock(engine);
    const kiln_status status =
        wait_for_all(executor, executor->serial, engine_deadline(&executor->engine));
    return unlock(executor, status == KILN_OK && collect ? collect_faults(executor) : status);
}

static void close_executor(struct engine *engine)
{
    struct executor *executor = lock(engine);
    executor->closed = true;
    wait_for_all(executor, executor->serial, CLOCK_NEVER);
    if (unlock(executor, collect_faults(executor)) != KILN_OK)
        log_write(executor->log, KILN_LOG_WARN,
                  "the device closed with an error that no sync saw: %s", kiln_last_error());
    workers_stop(executor);
}

/* ---- Streams ---- */

static kiln_status create_stream(struct engine *engine, struct stream **out)
{
    struct executor *executor = lock(engine);
    struct cpu_stream *stream = NULL;
    const kiln_status status = stream_create(executor, &stream);
    *out = stream ? &stream->base : NULL;
    return unlock(executor, status);
}

static void destroy_stream(struct stream *base)
{
    struct executor *executor = lock(base->engine);
    stream_release(stream_of(base));
    unlock(executor, KILN_OK);
}

static kiln_status sync_stream(struct stream *base)
{
    struct cpu_stream *stream = stream_of(base);
    struct executor *executor = lock(base->engine);
    kiln_status status =
        wait_for_stream(stream, executor->serial, engine_deadline(&executor->engine));
    if (status == KILN_OK) {
        status = fault_report(&stream->fault);
        stream->fault.serial = 0;
    }
    return unlock(executor, status);
}

static kiln_status stop_stream(struct stream *base)
{
    struct executor *executor = lock(base->engine);
    return unlock(executor, wait_for_stop(stream_of(base)));
}

static kiln_status make_room(struct stream *base)
{
    struct cpu_stream *stream = stream_of(base);
    struct executor *executor = executor_of(stream);
    while (stream->length >= QUEUE_LIMIT && !base->is_amid_call) {
        const struct op *middle = stream->head;
        for (int i = 1; i < QUEUE_LIMIT / 2; i++)
            middle = middle->next;
        if (wait_for_stream(stream, middle->serial, engine_deadline(&executor->engine)) != KILN_OK)
            return FAIL(KILN_ERR_TIMEOUT, "nothing was queued, as the stream stayed full: %s",
                        kiln_last_error());
    }
    return executor->closed ? FAIL(KILN_ERR_INVALID, "the device is closed") : KILN_OK;
}

/* On success the lock is held, and the caller fills in the op and calls submit(). */
static kiln_status begin(struct stream *base, enum op_kind kind, const void *payload, size_t bytes,
                         struct op **out)
{
    struct executor *executor = lock(base->engine);
    kiln_status status = make_room(base);
    if (status == KILN_OK)
        status = op_create(&executor->spares, kind, payload, bytes, out);
    return status == KILN_OK ? status : unlock(executor, status);
}

static kiln_status announce(struct stream *base)
{
    struct executor *executor = executor_of(stream_of(base));
    if (executor->synchronous)
        return wait_for_stream(stream_of(base), executor->serial, CLOCK_NEVER);
    if (stream_of(base)->length <= 1)
        pool_keep_watch(executor);
    return KILN_OK;
}

static kiln_status submit(struct stream *base, struct op *op)
{
    executor_of(stream_of(base))->pool.application_cpu = sched_getcpu();
    stream_push(stream_of(base), op);
    return unlock(executor_of(stream_of(base)), announce(base));
}

static kiln_status copy(struct stream *base, void *dst, const void *src, size_t bytes)
{
    struct op *op = NULL;
    TRY(begin(base, src ? OP_COPY : OP_ZERO, NULL, 0, &op));
    op_set_memory(op, dst, src, bytes);
    return submit(base, op);
}

static kiln_status zero(struct stream *base, void *dst, size_t bytes)
{
    return copy(base, dst, NULL, bytes);
}

static kiln_status write_constant(struct stream *base, size_t offset, const void *src, size_t bytes)
{
    struct op *op = NULL;
    TRY(begin(base, OP_COPY, src, bytes, &op));
    op_set_memory(op, (char *)executor_of(stream_of(base))->constant + offset, op->payload, bytes);
    return submit(base, op);
}

static kiln_status launch(struct stream *base, const struct launch *launch)
{
    struct op *op = NULL;
    TRY(begin(base, OP_LAUNCH, launch->args, launch->routine->kernel->arguments.bytes, &op));
    op_set_launch(op, launch, executor_of(stream_of(base))->constant);
    return submit(base, op);
}

/* ---- Events ---- */

static struct cpu_record *record_of(struct event_record *base)
{
    return CONTAINER_OF(base, struct cpu_record, base);
}

static void lock_engine(struct engine *engine)
{
    lock(engine);
}

static void unlock_engine(struct engine *engine)
{
    executor_unlock(CONTAINER_OF(engine, struct executor, engine));
}

static kiln_status push_for(struct cpu_stream *stream, enum op_kind kind, struct cpu_record *record)
{
    struct op *op = NULL;
    TRY(op_create(&executor_of(stream)->spares, kind, NULL, 0, &op));
    op->record = record;
    record->base.owners++;
    stream_push(stream, op);
    return KILN_OK;
}

static kiln_status push_record(struct stream *base, struct event_record **out)
{
    struct executor *executor = executor_of(stream_of(base));
    struct cpu_record *record = NULL;
    TRY(record_create(&executor->spares, &record));
    record->stream = stream_of(base);
    record->base.serial = executor->serial + 1;
    const kiln_status status = push_for(stream_of(base), OP_RECORD, record);
    if (status == KILN_OK)
        *out = &record->base;
    else
        record_recycle(&executor->spares, record);
    return status;
}

static kiln_status push_wait(struct stream *base, struct event_record *record)
{
    return push_for(stream_of(base), OP_WAIT, record_of(record));
}

static bool is_done(struct engine *engine, struct event_record *record)
{
    (void)engine;
    return record_of(record)->done;
}

static kiln_status await(struct engine *engine, struct event_record *record, int64_t deadline)
{
    return is_done(engine, record)
               ? KILN_OK
               : wait_for_stream(record_of(record)->stream, record->serial, deadline);
}

static kiln_status observe(struct engine *engine, struct event_record *record, bool reports)
{
    (void)engine;
    return reports ? fault_report(&record_of(record)->fault) : KILN_OK;
}

static void free_record(struct engine *engine, struct event_record *record)
{
    record_recycle(&CONTAINER_OF(engine, struct executor, engine)->spares, record_of(record));
}

static const struct event_calls event_calls = {.lock = lock_engine,
                                               .unlock = unlock_engine,
                                               .make_room = make_room,
                                               .push_record = push_record,
                                               .push_wait = push_wait,
                                               .submit = announce,
                                               .is_done = is_done,
                                               .await = await,
                                               .observe = observe,
                                               .free_record = free_record};

#define EXECUTOR_CALLS                                                                             \
    .close = close_executor, .destroy = destroy, .sync = sync_all, .allocate = memory_allocate,    \
    .release = memory_release, .stream_create = create_stream, .stream_destroy = destroy_stream,   \
    .stream_sync = sync_stream, .stream_stop = stop_stream, .copy = copy, .zero = zero,            \
    .write_constant = write_constant, .launch = launch, .choose_grid = grid_choose_on_cpu,         \
    EVENTS_CALLS

const struct backend cpu_backend = {
    .about = {"cpu", "asynchronous streams over separate device memory"},
    .open = open_cpu,
    EXECUTOR_CALLS,
};

const struct backend host_backend = {
    .about = {"host", "synchronous calls over the host's own memory"},
    .uses_host_memory = true,
    .open = open_host,
    EXECUTOR_CALLS,
};
