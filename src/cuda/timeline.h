/* The `cuda` back end's record of the work that it has queued.
 *
 * CUDA runs the streams. But it has no errors that a kernel raises and an event carries, and does
 * not keep code or memory alive for queued work. So each stream's work is cut into *spans*. The
 * last is *open*, and takes new ops. The others are *sealed* by a CUDA event behind them. A span
 * is *settled* once that event is known to be done: then its launches' error, if any, is read and
 * passed on, and their code is let go. Between two seals a launch costs no other driver call.
 *
 * One lock guards it all, and is never held while a thread waits for the GPU. Functions need it
 * held, by timeline_enter(), unless they say otherwise. */
#ifndef KILN_CUDA_TIMELINE_H
#define KILN_CUDA_TIMELINE_H

#include "base/common.h"
#include "src/backend.h"
#include "src/cuda/driver.h"
#include "src/fault.h"

#include <kiln/detail/gpu_abi.h>

#define SPAN_KERNELS 16
#define SPAN_STAGING_BYTES (16 * KIB)

/* One routine's code for one shape of block, baked or not. The routine owns it. */
struct binding {
    struct routine_extra extra;
    struct routine *routine;
    const struct gpu *gpu;
    bool baked;
    block_shape shape;
    struct variant *variant;
    cu_function functions[2]; /* the second is for arguments that may overlap */
    int resident_blocks;      /* how many fit a multiprocessor */
    void *values;             /* the parameters in device memory, unless they are baked */
    struct binding *next_unused;
};

/* The part of a span that the GPU reaches, in pinned memory. */
struct span_page {
    struct kiln_gpu_report_ report;
    _Alignas(CACHE_LINE) char staging[SPAN_STAGING_BYTES]; /* the bytes of constant writes */
};

struct span {
    struct cuda_stream *stream; /* null once it is settled */
    int owners;                 /* the stream, an event, the spans that await it, and each waiter */
    int ops;
    uint64_t first_serial; /* its ops have this serial or a later one */
    struct span *awaited;  /* what its ops wait for */
    cu_event seal;         /* null while it is open, then one of `events` */
    size_t staged, binding_count;
    struct binding *bindings[SPAN_KERNELS]; /* their routines are retained */
    struct fault fault;                     /* the stream's, as it was settled */
    TAILQ_ENTRY(span) link;

    /* These stay with the span as it is recycled. */
    cu_event events[2]; /* without and with a time, which costs the GPU more */
    struct span_page *page;
    uint64_t *gate;
    bool gate_is_set; /* it holds 0 or an earlier serial, by the time that a launch runs */
};

/* A stream. It outlives its handle until its spans are settled. */
struct cuda_stream {
    struct stream base;
    cu_stream handle; /* null once the application has destroyed the stream */
    TAILQ_HEAD(span_list, span) spans;
    int ops; /* in those */
    struct fault fault;
    TAILQ_ENTRY(cuda_stream) link;
};

/* Device memory, which after kiln_free() is kept until the ops up to `serial` are done. */
struct gpu_buffer {
    struct allocation allocation;
    uint64_t serial;
    STAILQ_ENTRY(gpu_buffer) link;
};

struct timeline {
    struct engine engine;
    const struct log *log;
    const struct gpu *gpu;
    void *constant;

    pthread_mutex_t lock;
    bool entered; /* the holder's result of gpu_enter() */
    bool closed;
    struct outcome loss; /* why the device is lost, if it is */
    uint64_t serial;
    TAILQ_HEAD(, cuda_stream) streams;
    struct fault orphan_fault; /* from destroyed streams */
    struct span_list spares;
    struct span_batch *batches;
    struct binding *unused; /* their routines are to be destroyed, outside the lock */
    STAILQ_HEAD(, gpu_buffer) retired;
    size_t bytes_live, bytes_held; /* the second counts the retired too */
};

static inline struct timeline *timeline_of(struct engine *engine)
{
    return CONTAINER_OF(engine, struct timeline, engine);
}

/* Takes the lock and the GPU's context, and lets go of them. The second returns `status`. */
struct timeline *timeline_enter(struct engine *engine);
kiln_status timeline_leave(struct timeline *timeline, kiln_status status);

/* Turns a driver call's result into a status. A fault on the GPU loses the device. */
kiln_status timeline_check(struct timeline *timeline, cu_result result, const char *what);

static inline struct cuda_stream *stream_of(struct stream *base)
{
    return CONTAINER_OF(base, struct cuda_stream, base);
}

/* Adds "`name`" for each of the span's kernels that is not listed yet. */
void span_list_kernels(const struct span *span, struct text *names);

#endif
