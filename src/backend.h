/* What a back end gives the public calls. They have validated every argument, so a back end checks
 * only what can change under it: that it is not closed, and that resources last. */
#ifndef KILN_BACKEND_H
#define KILN_BACKEND_H

#include "base/named.h"
#include "rtc/routine.h"

/* A back end puts these at the start of structs of its own. */
struct engine {
    /* Set by the public calls at any time; 0 is none. */
    atomic_int_least64_t timeout, memory_limit;
    int threads;
};

struct queue {
    struct engine *engine;
};

struct marker {
    struct engine *engine;
};

struct allocation {
    void *start;
    size_t bytes;
};

struct launch {
    struct routine *routine; /* the back end retains it until the launch has run */
    struct dispatch dispatch;
    int64_t blocks;
    int32_t index;
    const void *args; /* routine->kernel->arguments.bytes of them, to be copied */
};

struct backend {
    struct named about;
    bool uses_host_memory; /* kernels and copies take any pointer */

    kiln_status (*open)(const struct options *options, const struct log *log, int cpus,
                        struct engine **out);
    /* Finishes queued work and refuses more. Queues and markers can still be destroyed. */
    void (*close)(struct engine *engine);
    void (*destroy)(struct engine *engine);
    /* Waits for the work queued so far; with `collect`, returns and clears its errors. */
    kiln_status (*sync)(struct engine *engine, bool collect);

    kiln_status (*allocate)(struct engine *engine, size_t bytes, struct allocation **out);
    /* Takes effect after the work queued so far. */
    void (*release)(struct engine *engine, struct allocation *allocation);

    kiln_status (*queue_create)(struct engine *engine, struct queue **out);
    void (*queue_destroy)(struct queue *queue);
    kiln_status (*queue_sync)(struct queue *queue);
    kiln_status (*queue_wait)(struct queue *queue, struct marker *marker);
    kiln_status (*copy)(struct queue *queue, void *dst, const void *src, size_t bytes);
    kiln_status (*zero)(struct queue *queue, void *dst, size_t bytes);
    kiln_status (*write_constant)(struct queue *queue, size_t offset, const void *src,
                                  size_t bytes);
    kiln_status (*launch)(struct queue *queue, const struct launch *launch);

    /* Fills in the blocks and threads that are 0, given the kernel's forced blocks or 0. */
    void (*choose_grid)(const struct engine *engine, int64_t forced_blocks, kiln_grid *grid);

    kiln_status (*marker_create)(struct engine *engine, struct marker **out);
    void (*marker_destroy)(struct marker *marker);
    kiln_status (*marker_record)(struct marker *marker, struct queue *queue);
    kiln_status (*marker_query)(struct marker *marker, bool *done);
    kiln_status (*marker_sync)(struct marker *marker);
    /* When its latest record was done, in nanoseconds. */
    kiln_status (*marker_time)(struct marker *marker, int64_t *out);
};

extern const struct backend cpu_backend, host_backend;

#endif
