/* The `cpu` and `host` back ends: the executor behind the back-end table. */
#include "src/cpu/executor.h"

#include "base/pages.h"

#include <stdlib.h>

/* The same on all machines of up to 64 threads, so that results which depend on the grid, such as
 * sums of floats, do not depend on the machine. */
#define AUTO_BLOCKS 256
#define AUTO_BLOCKS_PER_THREAD 4
#define ITEMS_PER_BLOCK 512 /* fewer simple items than this are not worth a block */

struct cpu_event {
    struct event base;
    struct mark *latest; /* null if never recorded */
};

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

static struct cpu_stream *stream_of(struct stream *queue)
{
    return CONTAINER_OF(queue, struct cpu_stream, base);
}

static struct cpu_event *event_of(struct event *marker)
{
    return CONTAINER_OF(marker, struct cpu_event, base);
}

/* ---- The engine ---- */

static void destroy(struct engine *engine)
{
    struct executor *executor = CONTAINER_OF(engine, struct executor, engine);
    spares_free(executor);
    pages_unmap(executor->constant, executor->constant_bytes);
    pthread_mutex_destroy(&executor->lock);
    free(executor);
}

static kiln_status open_executor(const struct opening *opening, bool synchronous,
                                 struct engine **out)
{
    const struct options *options = opening->options;
    const int cpus = opening->cpus;
    const int threads = (int)options->values[OPTION_THREADS].number;
    const size_t constant_bytes = MAX(1, (size_t)options->values[OPTION_CONSTANT_SIZE].number);
    struct executor *executor = aligned_alloc(CACHE_LINE, sizeof *executor);
    if (!executor)
        return FAIL_NO_MEMORY();
    *executor = (struct executor){
        .engine = {.threads = threads > 0 ? threads : cpus},
        .log = opening->log,
        .builder = &opening->rtc->builder,
        .cpus = cpus,
        .synchronous = synchronous,
        .constant = pages_map(constant_bytes, 0),
        .constant_bytes = constant_bytes,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .progress = PTHREAD_COND_INITIALIZER,
        .pool = {.work = PTHREAD_COND_INITIALIZER},
    };
    TAILQ_INIT(&executor->streams);
    TAILQ_INIT(&executor->busy);
    TAILQ_INIT(&executor->ready);
    STAILQ_INIT(&executor->retired);
    const kiln_status status = executor->constant ? pool_start(executor) : FAIL_NO_MEMORY();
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
    pool_stop(executor);
}

static kiln_status choose_grid(struct engine *engine, struct routine *routine, kiln_grid *grid,
                               void **code)
{
    const int64_t most = MAX(AUTO_BLOCKS, AUTO_BLOCKS_PER_THREAD * engine->threads);
    grid->threads = 1;
    if (grid->blocks == 0)
        grid->blocks = routine->bounds.forced_blocks;
    if (grid->blocks == 0)
        grid->blocks = grid->items > 0 ? MIN(most, (grid->items - 1) / ITEMS_PER_BLOCK + 1) : most;
    *code = NULL;
    return KILN_OK;
}

/* ---- Streams ---- */

static kiln_status queue_create(struct engine *engine, struct stream **out)
{
    struct executor *executor = lock(engine);
    struct cpu_stream *stream = NULL;
    const kiln_status status = stream_create(executor, &stream);
    *out = stream ? &stream->base : NULL;
    return unlock(executor, status);
}

static void queue_destroy(struct stream *queue)
{
    struct executor *executor = lock(queue->engine);
    stream_release(stream_of(queue));
    unlock(executor, KILN_OK);
}

static kiln_status queue_sync(struct stream *queue)
{
    struct cpu_stream *stream = stream_of(queue);
    struct executor *executor = lock(queue->engine);
    kiln_status status =
        wait_for_stream(stream, executor->serial, engine_deadline(&executor->engine));
    if (status == KILN_OK) {
        status = fault_report(&stream->fault);
        stream->fault.serial = 0;
    }
    return unlock(executor, status);
}

static kiln_status make_room(struct cpu_stream *stream)
{
    struct executor *executor = executor_of(stream);
    while (stream->length >= QUEUE_LIMIT) {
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
static kiln_status begin(struct stream *queue, enum op_kind kind, const void *payload, size_t bytes,
                         struct op **out)
{
    struct executor *executor = lock(queue->engine);
    kiln_status status = make_room(stream_of(queue));
    if (status == KILN_OK)
        status = op_create(executor, kind, payload, bytes, out);
    return status == KILN_OK ? status : unlock(executor, status);
}

static kiln_status submit(struct stream *queue, struct op *op)
{
    struct cpu_stream *stream = stream_of(queue);
    struct executor *executor = executor_of(stream);
    stream_push(stream, op);
    if (executor->synchronous)
        wait_for_stream(stream, executor->serial, CLOCK_NEVER);
    else
        pool_announce(executor);
    return unlock(executor, KILN_OK);
}

static kiln_status copy(struct stream *queue, void *dst, const void *src, size_t bytes)
{
    struct op *op = NULL;
    TRY(begin(queue, src ? OP_COPY : OP_ZERO, NULL, 0, &op));
    op_set_memory(op, dst, src, bytes);
    return submit(queue, op);
}

static kiln_status zero(struct stream *queue, void *dst, size_t bytes)
{
    return copy(queue, dst, NULL, bytes);
}

static kiln_status write_constant(struct stream *queue, size_t offset, const void *src,
                                  size_t bytes)
{
    struct op *op = NULL;
    TRY(begin(queue, OP_COPY, src, bytes, &op));
    op_set_memory(op, (char *)executor_of(stream_of(queue))->constant + offset, op->payload, bytes);
    return submit(queue, op);
}

static kiln_status launch(struct stream *queue, const struct launch *launch)
{
    struct op *op = NULL;
    TRY(begin(queue, OP_LAUNCH, launch->args, launch->routine->kernel->arguments.bytes, &op));
    op_set_launch(op, launch, executor_of(stream_of(queue))->constant);
    return submit(queue, op);
}

/* ---- Events ---- */

static kiln_status marker_create(struct engine *engine, struct event **out)
{
    struct cpu_event *event = malloc(sizeof *event);
    if (!event)
        return FAIL_NO_MEMORY();
    *event = (struct cpu_event){{engine}, NULL};
    *out = &event->base;
    return KILN_OK;
}

static void marker_destroy(struct event *marker)
{
    struct executor *executor = lock(marker->engine);
    mark_release(executor, event_of(marker)->latest);
    unlock(executor, KILN_OK);
    free(event_of(marker));
}

static kiln_status marker_record(struct event *marker, struct stream *queue)
{
    struct executor *executor = executor_of(stream_of(queue));
    struct op *op = NULL;
    TRY(begin(queue, OP_RECORD, NULL, 0, &op));
    if (mark_create(executor, &op->mark) != KILN_OK) {
        op_recycle(executor, op);
        return unlock(executor, KILN_ERR_NO_MEMORY);
    }
    op->mark->owners++;
    op->mark->stream = stream_of(queue);
    op->mark->serial = executor->serial + 1;
    mark_release(executor, event_of(marker)->latest);
    event_of(marker)->latest = op->mark;
    return submit(queue, op);
}

static kiln_status queue_wait(struct stream *queue, struct event *marker)
{
    struct executor *executor = executor_of(stream_of(queue));
    struct op *op = NULL;
    TRY(begin(queue, OP_WAIT, NULL, 0, &op));
    op->mark = event_of(marker)->latest;
    if (!op->mark) {
        op_recycle(executor, op);
        return unlock(executor, KILN_OK);
    }
    op->mark->owners++;
    return submit(queue, op);
}

static kiln_status marker_query(struct event *marker, bool *done)
{
    struct executor *executor = lock(marker->engine);
    const struct mark *mark = event_of(marker)->latest;
    *done = !mark || mark->done;
    return unlock(executor, mark ? fault_report(&mark->fault) : KILN_OK);
}

static kiln_status marker_sync(struct event *marker)
{
    struct executor *executor = lock(marker->engine);
    struct mark *mark = event_of(marker)->latest;
    if (!mark)
        return unlock(executor, KILN_OK);
    mark->owners++; /* another thread may record the event again meanwhile */
    kiln_status status = mark->done ? KILN_OK
                                    : wait_for_stream(mark->stream, mark->serial,
                                                      engine_deadline(&executor->engine));
    if (status == KILN_OK)
        status = fault_report(&mark->fault);
    mark_release(executor, mark);
    return unlock(executor, status);
}

static kiln_status marker_time(struct event *marker, int64_t *out)
{
    struct executor *executor = lock(marker->engine);
    const struct mark *mark = event_of(marker)->latest;
    if (!mark || !mark->done)
        return unlock(executor, FAIL(KILN_ERR_INVALID, "an event %s",
                                     mark ? "is not done: sync it first" : "was never recorded"));
    *out = mark->time;
    return unlock(executor, KILN_OK);
}

static kiln_status marker_elapsed(struct event *start, struct event *end, double *seconds)
{
    int64_t times[2];
    TRY(marker_time(start, &times[0]));
    TRY(marker_time(end, &times[1]));
    *seconds = (double)(times[1] - times[0]) / (double)SECOND;
    return KILN_OK;
}

#define EXECUTOR_CALLS                                                                             \
    .close = close_executor, .destroy = destroy, .sync = sync_all, .allocate = memory_allocate,    \
    .release = memory_release, .stream_create = queue_create, .stream_destroy = queue_destroy,     \
    .stream_sync = queue_sync, .stream_wait = queue_wait, .copy = copy, .zero = zero,              \
    .write_constant = write_constant, .launch = launch, .choose_grid = choose_grid,                \
    .event_create = marker_create, .event_destroy = marker_destroy, .event_record = marker_record, \
    .event_query = marker_query, .event_sync = marker_sync, .event_elapsed = marker_elapsed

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
