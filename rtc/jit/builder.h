/* Decides which native builds are worth making, and runs them in the background.
 *
 * A build starts when somebody waits for it, or when its kernel has run long enough on a lower
 * tier. It is dropped when nobody wants it any more. One thread, started on first use, watches
 * the kernels and tends the compilers; it sleeps while there is neither. */
#ifndef KILN_RTC_JIT_BUILDER_H
#define KILN_RTC_JIT_BUILDER_H

#include "base/cpus.h"
#include "base/log.h"
#include "cache/memory_cache.h"
#include "rtc/jit/attempt.h"

#define BUILDER_MAX_JOBS 8

struct build {
    /* Set by the owner, once. */
    struct unit unit;
    struct cache_entry *owner; /* retained while the builder knows the build */
    /* Takes the image, on the builder's thread. A failure is the build's. */
    kiln_status (*accept)(struct build *build, struct image *image);
    /* Shared by the builds of one program: how many were started since one last proved useful.
     * The owner zeroes it when that happens. */
    atomic_int *unproven;

    atomic_int users;    /* kernel handles and their queued launches; kept by the owner */
    atomic_bool settled; /* it has succeeded, or failed for good; released after `outcome` */

    /* Hints, written and read relaxed: how many blocks are still to run, and on how many threads.
     */
    atomic_int_least64_t blocks_ahead;
    atomic_int busy_threads;

    /* The builder's, under its lock. */
    struct outcome outcome;
    bool listed, building, promised;
    unsigned attempts;
    int waiters, runners;
    int64_t time_used, time_counted; /* on a lower tier, and up to when that has been added */
    int64_t blocks_run;
    /* `blocks_run` at the end of what was queued when it became worth building. */
    int64_t first_batch;
    TAILQ_ENTRY(build) link;
};

struct builder_slot {
    struct build *build; /* null if the slot is free */
    struct attempt attempt;
};

struct builder {
    struct store *store;
    const struct log *log;
    const struct cpus *cpus;
    int background_limit, total_limit;
    atomic_int_least64_t started, dropped; /* statistics */
    atomic_bool warned;
    atomic_int cores_wanted; /* a hint to the executor: how many to leave to compilers */

    pthread_mutex_t lock; /* a leaf, and never held across anything slow */
    pthread_cond_t attempt_ended;
    TAILQ_HEAD(, build) builds;
    int promises_made, promises_open;
    bool has_thread, watching, stopped, has_ended;
    pthread_t thread;
    int wakeup;                                  /* an eventfd */
    struct builder_slot slots[BUILDER_MAX_JOBS]; /* the thread's own */
};

void builder_init(struct builder *builder, struct store *store, const struct log *log,
                  const struct cpus *cpus);

/* Waits a bounded time for promised builds, cancels all others and fails their waiters. The
 * builder stays safe to call. */
void builder_stop(struct builder *builder);

/* Brackets the time that a thread runs the build's kernel on a lower tier. */
void builder_note_start(struct builder *builder, struct build *build);
void builder_note_stop(struct builder *builder, struct build *build, int64_t blocks);

/* Says how many blocks of the kernel are queued, and how many threads will run them. */
static inline void builder_note_backlog(struct build *build, int64_t blocks, int threads)
{
    atomic_store_explicit(&build->blocks_ahead, blocks, memory_order_relaxed);
    atomic_store_explicit(&build->busy_threads, threads, memory_order_relaxed);
}

/* Starts a build in the background whatever time its kernel uses: see rtc/jit/promise.h. */
bool builder_may_promise(struct builder *builder);
void builder_promise(struct builder *builder, struct build *build);

/* Makes the build now if it is not made, and returns its outcome. */
kiln_status builder_wait(struct builder *builder, struct build *build);

/* Logs that the build's kernel stays on a lower tier, because of this thread's last error. Only a
 * device's first such message is a warning. */
void builder_report_failure(struct builder *builder, const struct build *build);

#endif
