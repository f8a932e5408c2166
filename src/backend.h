/* What a back end gives the public calls. They have validated every argument, so a back end checks
 * only what can change under it: that it is not closed, and that resources last. */
#ifndef KILN_BACKEND_H
#define KILN_BACKEND_H

#include "base/clock.h"
#include "base/named.h"
#include "rtc/jit/routine.h"
#include "src/poll.h"

/* A producer this far ahead of a stream on a CPU waits until half of it has run. */
#define QUEUE_LIMIT 4096

/* A back end puts these at the start of structs of its own. */
struct engine {
    const struct event_calls *events; /* for src/events.h, if the back end uses that */
    /* Set by the public calls at any time; 0 is none. */
    atomic_int_least64_t timeout, memory_limit;
    int threads;
    const char *hardware;          /* a GPU's name and architecture; null on a CPU */
    const struct tracing *tracing; /* the public calls' own */
};

/* When a wait that starts now has lasted too long. */
static inline int64_t engine_deadline(const struct engine *engine)
{
    const int64_t timeout = atomic_load_explicit(&engine->timeout, memory_order_relaxed);
    return poll_slice(timeout > 0 ? clock_now() + timeout : CLOCK_NEVER);
}

struct stream {
    struct engine *engine;
    int number; /* from trace_add_stream() */
    /* Set by a call of several ops once its first is queued. The rest then wait for no room, so
     * that a timeout cannot leave half of them queued. */
    atomic_bool is_amid_call;
};

struct event {
    struct engine *engine;
};

struct allocation {
    void *start;
    size_t bytes;
};

/* Memory that another library has allocated. */
struct foreign_memory {
    uintptr_t start;
    size_t bytes;
    bool on_host, on_device; /* the sides of a copy that it may be */
};

struct opening {
    const struct options *options;
    const struct log *log;
    const struct rtc *rtc;
    const struct cpus *cpus; /* these four last as long as the engine */
    int ordinal;             /* the N of "cuda:N", else 0 */
};

struct launch {
    struct routine *routine; /* the back end retains it until the launch has run */
    struct dispatch dispatch;
    void *code; /* from choose_grid() */
    int64_t blocks;
    void *variables; /* of the program, or null */
    block_shape shape;
    int32_t index;
    uint16_t rows, planes; /* the grid's y and z */
    uint16_t shared_bytes; /* dynamic ones */
    bool is_aliased;       /* an argument that is written may overlap another */
    const void *args;      /* routine->kernel->arguments.bytes of them, to be copied */
};

/* A CUDA program's variables are its constant memory too. */
static inline bool launch_has_own_constants(const struct launch *launch)
{
    return launch->variables && launch->routine->declarations->is_cuda;
}

/* The grid's x. */
static inline uint32_t launch_columns(const struct launch *launch)
{
    return (uint32_t)launch->blocks / ((uint32_t)launch->rows * launch->planes);
}

struct backend {
    struct named about;
    bool uses_host_memory; /* kernels and copies take any pointer */

    /* What its kernels are compiled for. Null for a plain CPU. */
    kiln_status (*find_target)(int ordinal, struct target *out);

    kiln_status (*open)(const struct opening *opening, struct engine **out);
    /* Finishes queued work and refuses more. Streams and events can still be destroyed. */
    void (*close)(struct engine *engine);
    void (*destroy)(struct engine *engine);
    /* Waits for the work queued so far; with `collect`, returns and clears its errors. */
    kiln_status (*sync)(struct engine *engine, bool collect);

    kiln_status (*allocate)(struct engine *engine, size_t bytes, struct allocation **out);
    /* Takes effect after the work queued so far. */
    void (*release)(struct engine *engine, struct allocation *allocation);

    /* These four may be null. For the first, see kiln_mark_buffer(). The last tells of the memory
     * at an address that the device does not know, if its kernels can reach that. */
    kiln_status (*mark)(struct engine *engine, void *start, size_t bytes);
    kiln_status (*pin)(struct engine *engine, void *start, size_t bytes);
    void (*unpin)(struct engine *engine, void *start);
    bool (*find_foreign)(struct engine *engine, uintptr_t address, struct foreign_memory *out);

    kiln_status (*stream_create)(struct engine *engine, struct stream **out);
    void (*stream_destroy)(struct stream *stream);
    kiln_status (*stream_sync)(struct stream *stream);
    kiln_status (*stream_wait)(struct stream *stream, struct event *event);
    /* These three may be null. */
    kiln_status (*stream_stop)(struct stream *stream);
    void *(*stream_native)(struct stream *stream);
    kiln_status (*stream_wait_native)(struct stream *stream, void *native);

    kiln_status (*copy)(struct stream *stream, void *dst, const void *src, size_t bytes);
    kiln_status (*zero)(struct stream *stream, void *dst, size_t bytes);
    kiln_status (*write_constant)(struct stream *stream, size_t offset, const void *src,
                                  size_t bytes);
    kiln_status (*launch)(struct stream *stream, const struct launch *launch);

    /* Fills in the blocks, if they are 0. A GPU's choice rests on the code for the launch's shape,
     * which it loads if need be, and gives in `code` for as long as the routine lives. */
    kiln_status (*choose_grid)(struct engine *engine, int64_t items, struct launch *launch);

    kiln_status (*event_create)(struct engine *engine, struct event **out);
    void (*event_destroy)(struct event *event);
    kiln_status (*event_record)(struct event *event, struct stream *stream);
    kiln_status (*event_query)(struct event *event, bool *done);
    kiln_status (*event_sync)(struct event *event);
    kiln_status (*event_elapsed)(struct event *start, struct event *end, double *seconds);
};

extern const struct backend cpu_backend, host_backend, cuda_backend;
extern const struct backend checked_cpu_backend, checked_host_backend;

#endif
