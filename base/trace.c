#include "base/trace.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/document.h"
#include "base/error.h"
#include "base/thread.h"
#include "base/trace_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/queue.h>
#include <unistd.h>

#define BUFFER_EVENTS 4096
#define WRITE_PERIOD (100 * MILLISECOND) /* the most that a killed process loses */
#define STACK_BYTES (2 * MIB)            /* the log's callback runs here */

/* An event without a category names its track, or the process if its track is 0. */
struct record {
    struct trace_event event;
    char name[96], note[160];
};

struct trace {
    const struct log *log;
    int descriptor;
    pthread_key_t named; /* set in the threads whose tracks have their names */
    pthread_t writer;
    atomic_bool joined;
    LIST_ENTRY(trace) link;

    pthread_mutex_t lock;
    pthread_cond_t wanted, progress; /* for the writer, and from it */
    bool ended;
    uint64_t added, written, due; /* counts of events; somebody waits for `due` to be written */
    struct record *filling;
    size_t count;
    struct record buffers[2][BUFFER_EVENTS];
};

static pthread_mutex_t all_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, trace) all;

/* ---- Writing ---- */

static json_t *microseconds(int64_t time)
{
    return json_real((double)time / (double)MICROSECOND);
}

static json_t *describe(const struct record *record, pid_t process)
{
    const struct trace_event *event = &record->event;
    if (!event->category)
        return json_pack("{ss ss si si s{so}}", "ph", "M", "name",
                         event->track ? "thread_name" : "process_name", "pid", process, "tid",
                         event->track, "args", "name", document_string(record->name));
    json_t *args = json_object();
    for (size_t i = 0; i < COUNT_OF(event->numbers); i++)
        if (event->numbers[i].key)
            document_set(&args, event->numbers[i].key, json_integer(event->numbers[i].value));
    if (event->note_key)
        document_set(&args, event->note_key, document_string(record->note));
    const bool instant = event->end == TRACE_INSTANT;
    return json_pack("{ss ss so si si so so so}", "ph", instant ? "i" : "X", "cat", event->category,
                     "name", document_string(record->name), "pid", process, "tid", event->track,
                     "ts", microseconds(event->start), instant ? "s" : "dur",
                     instant ? json_string("t") : microseconds(event->end - event->start), "args",
                     args);
}

static bool write_records(int descriptor, const struct record *records, size_t count)
{
    const pid_t process = getpid();
    struct text events = {0};
    for (size_t i = 0; i < count; i++) {
        json_auto_t *event = describe(&records[i], process);
        text_add(&events, ",\n");
        document_add_text(&events, event, JSON_COMPACT | JSON_REAL_PRECISION(16));
    }
    const bool written = trace_file_add(descriptor, &events);
    if (!written)
        error_describe("%m");
    text_free(&events);
    return written;
}

/* Under the lock, which it lets go of meanwhile. */
static bool write_buffer(struct trace *trace)
{
    const struct record *records = trace->filling;
    const size_t count = trace->count;
    trace->filling = trace->buffers[records == trace->buffers[0]];
    trace->count = 0;
    pthread_cond_broadcast(&trace->progress);
    pthread_mutex_unlock(&trace->lock);
    const bool written = write_records(trace->descriptor, records, count);
    pthread_mutex_lock(&trace->lock);
    trace->written += count;
    trace->ended |= !written;
    pthread_cond_broadcast(&trace->progress);
    return written;
}

static void *write_until_ended(void *context)
{
    struct trace *trace = context;
    bool written = true;
    pthread_setname_np(pthread_self(), "kiln-trace");
    pthread_mutex_lock(&trace->lock);
    while (!trace->ended) {
        const bool hurry = trace->count >= BUFFER_EVENTS / 2 || trace->due > trace->written;
        if (trace->count == 0)
            thread_wait_until(&trace->wanted, &trace->lock, CLOCK_NEVER);
        else if (hurry ||
                 !thread_wait_until(&trace->wanted, &trace->lock, clock_now() + WRITE_PERIOD))
            written = write_buffer(trace);
    }
    pthread_mutex_unlock(&trace->lock);
    if (!written)
        log_write(trace->log, KILN_LOG_WARN, "the trace ends early, as it cannot be written: %s",
                  kiln_last_error());
    return NULL;
}

static void flush(struct trace *trace, bool for_good)
{
    pthread_mutex_lock(&trace->lock);
    const uint64_t due = trace->due = trace->added;
    pthread_cond_signal(&trace->wanted);
    while (!trace->ended && trace->written < due)
        pthread_cond_wait(&trace->progress, &trace->lock);
    trace->ended |= for_good;
    /* A later buffer may be on its way, and the end of the process must not cut it off. */
    while (for_good && trace->written + trace->count < trace->added)
        pthread_cond_wait(&trace->progress, &trace->lock);
    pthread_cond_signal(&trace->wanted);
    pthread_mutex_unlock(&trace->lock);
}

void trace_flush(struct trace *trace)
{
    if (trace)
        flush(trace, false);
}

/* ---- Adding ---- */

static void push(struct trace *trace, const struct trace_event *event)
{
    pthread_mutex_lock(&trace->lock);
    while (trace->count == BUFFER_EVENTS && !trace->ended)
        pthread_cond_wait(&trace->progress, &trace->lock);
    if (!trace->ended) {
        struct record *record = &trace->filling[trace->count++];
        record->event = *event;
        /* Their last bytes stay null. */
        memccpy(record->name, event->name, 0, sizeof record->name - 1);
        memccpy(record->note, event->note_key ? event->note : "", 0, sizeof record->note - 1);
        trace->added++;
        if (trace->count == 1 || trace->count == BUFFER_EVENTS / 2)
            pthread_cond_signal(&trace->wanted);
    }
    pthread_mutex_unlock(&trace->lock);
}

void trace_name_track(struct trace *trace, int track, const char *name)
{
    if (trace)
        push(trace, &(struct trace_event){.name = name, .track = track});
}

static int own_track(struct trace *trace)
{
    int track = (int)(intptr_t)pthread_getspecific(trace->named);
    if (track != 0)
        return track;
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    track = gettid();
    pthread_setspecific(trace->named, (void *)(intptr_t)track);
    trace_name_track(trace, track, name);
    return track;
}

void trace_add(struct trace *trace, const struct trace_event *event)
{
    if (!trace)
        return;
    struct trace_event whole = *event;
    whole.end = event->end ? event->end : clock_now();
    whole.track = event->track ? event->track : own_track(trace);
    push(trace, &whole);
}

int trace_add_stream(struct trace *trace)
{
    static atomic_uint streams;
    if (!trace)
        return 0;
    const int number = (int)(streams++ % (1U << 30)) + 1;
    char name[32];
    snprintf(name, sizeof name, "stream %d", number);
    trace_name_track(trace, trace_stream_track(number), name);
    return number;
}

/* ---- The life of a trace ---- */

static void forget_in_child(void)
{
    pthread_mutex_init(&all_lock, NULL);
    LIST_INIT(&all); /* they are the parent's */
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

/* A device may be closed after the destructors have run, so this may come twice. */
static void finish(struct trace *trace)
{
    flush(trace, true);
    if (!atomic_exchange(&trace->joined, true))
        pthread_join(trace->writer, NULL);
}

__attribute__((destructor)) static void flush_all_at_exit(void)
{
    pthread_mutex_lock(&all_lock);
    struct trace *trace = NULL;
    LIST_FOREACH(trace, &all, link) {
        finish(trace);
    }
    pthread_mutex_unlock(&all_lock);
}

static kiln_status start_writer(struct trace *trace)
{
    if (pthread_key_create(&trace->named, NULL) != 0)
        return FAIL(KILN_ERR_NO_MEMORY, "cannot trace: the process has no thread key left");
    const kiln_status status =
        thread_start(&trace->writer, NULL, STACK_BYTES, write_until_ended, trace);
    if (status != KILN_OK)
        pthread_key_delete(trace->named);
    return status;
}

kiln_status trace_open(const char *path, const struct log *log, struct trace **out)
{
    int descriptor = -1;
    TRY(trace_file_open(path, log, &descriptor));
    struct trace *trace = calloc(1, sizeof *trace);
    if (trace) {
        trace->log = log;
        trace->descriptor = descriptor;
        trace->filling = trace->buffers[0];
        pthread_mutex_init(&trace->lock, NULL);
        pthread_cond_init(&trace->wanted, NULL);
        pthread_cond_init(&trace->progress, NULL);
    }
    const kiln_status status = trace ? start_writer(trace) : FAIL_NO_MEMORY();
    if (status != KILN_OK) {
        close(descriptor);
        free(trace);
        return status;
    }
    pthread_mutex_lock(&all_lock);
    LIST_INSERT_HEAD(&all, trace, link);
    pthread_mutex_unlock(&all_lock);
    trace_name_track(trace, 0, program_invocation_short_name);
    *out = trace;
    return KILN_OK;
}

void trace_destroy(struct trace *trace)
{
    if (!trace)
        return;
    finish(trace);
    pthread_mutex_lock(&all_lock);
    LIST_REMOVE(trace, link);
    pthread_mutex_unlock(&all_lock);
    pthread_key_delete(trace->named);
    pthread_mutex_destroy(&trace->lock);
    close(trace->descriptor);
    free(trace);
}
