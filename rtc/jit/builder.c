#include "rtc/jit/builder.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/file.h"
#include "base/loader.h"
#include "base/thread.h"
#include "rtc/jit/promise.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A build costs a core about 100 ms, so a kernel must first show that it is more than a flash. */
#define WORTH_BUILDING (5 * MILLISECOND)
/* Each build that has not been used doubles that time, up to this many times. A parameter that
 * changes at every launch thus wastes a few builds, and then none. */
#define MAX_DOUBLINGS 12
/* A loop that specialises, launches and destroys has no handle for a moment, yet wants its build.
 */
#define STILL_WANTED (100 * MILLISECOND)
/* A compiler that shares a core takes up to twice as long, but slows a job that is about to end
 * less. So it gets a core of its own only once the job has shown that it lasts, and not for ever.
 */
#define WORTH_A_CORE (100 * MILLISECOND)
#define LONGEST_LOAN (3 * SECOND)
/* Work that is already queued and ends sooner than a usual build gains nothing from one. */
#define USUAL_BUILD (150 * MILLISECOND)
#define MANY_CPUS 4 /* of which a job hardly misses the one that a compiler takes */
/* Bounds what one run of a job with very many kernels waits for at its end. */
#define MAX_PROMISES 8

#define WATCH_MILLISECONDS 2  /* between looks at kernels that run on a lower tier */
#define TEND_MILLISECONDS 20  /* between looks at whether running builds are still wanted */
#define STACK_BYTES (2 * MIB) /* the log's callback runs here */

void builder_init(struct builder *builder, struct store *store, const struct log *log,
                  const struct cpus *cpus)
{
    *builder = (struct builder){
        .store = store,
        .log = log,
        .cpus = cpus,
        /* Builds that nobody waits for take their cores from running kernels. */
        .background_limit = MAX(1, MIN(cpus->count / 4, BUILDER_MAX_JOBS / 2)),
        .total_limit = MAX(2, MIN(cpus->count, BUILDER_MAX_JOBS)),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .attempt_ended = PTHREAD_COND_INITIALIZER,
    };
    TAILQ_INIT(&builder->builds);
}

void builder_report_failure(struct builder *builder, const struct build *build)
{
    if (process_is_exiting())
        return;
    log_write(builder->log, atomic_exchange(&builder->warned, true) ? KILN_LOG_INFO : KILN_LOG_WARN,
              "kernel `%s` stays on a slower tier: %s", build->unit.kernel, kiln_last_error());
}

static void count_time(struct build *build, int64_t now)
{
    if (build->runners > 0) {
        build->time_used += now - build->time_counted;
        build->time_counted = now;
    }
}

static bool is_wanted(const struct build *build, int64_t now)
{
    return build->waiters > 0 || build->promised || build->users > 0 ||
           now - build->time_counted < STILL_WANTED;
}

static bool is_worth_building(const struct build *build)
{
    const int unproven = *build->unproven;
    return build->promised || build->time_used >= WORTH_BUILDING << MIN(unproven, MAX_DOUBLINGS);
}

static int64_t blocks_ahead(const struct build *build)
{
    return atomic_load_explicit(&build->blocks_ahead, memory_order_relaxed);
}

static bool outlasts_a_build(const struct build *build)
{
    const double growth = 1 + (double)blocks_ahead(build) / (double)MAX(1, build->blocks_run);
    return (double)build->time_used * growth >= (double)USUAL_BUILD;
}

/* On few cores, a kernel's first batch of work is left to finish if a build could only slow it. */
static bool would_only_hinder(const struct builder *builder, struct build *build)
{
    if (build->first_batch == 0)
        build->first_batch = build->blocks_run + blocks_ahead(build);
    return !build->promised && build->blocks_run < build->first_batch &&
           builder->cpus->count < MANY_CPUS &&
           atomic_load_explicit(&build->busy_threads, memory_order_relaxed) >=
               builder->cpus->count &&
           !outlasts_a_build(build);
}

static bool wants_core(const struct build *build, int64_t now)
{
    const bool in_use = now - build->time_counted < TEND_MILLISECONDS * MILLISECOND;
    return in_use && build->time_used < LONGEST_LOAN &&
           (build->time_used >= WORTH_A_CORE || outlasts_a_build(build));
}

/* ---- The builder's thread. It holds the lock only where that is said. ---- */

/* Under the lock. */
static void end_promise(struct builder *builder, struct build *build)
{
    if (build->promised) {
        build->promised = false;
        builder->promises_open--;
        promise_end();
    }
}

static void conclude(struct builder *builder, struct build *build, kiln_status status)
{
    pthread_mutex_lock(&builder->lock);
    const bool unheard = build->waiters == 0;
    outcome_keep(&build->outcome, status);
    build->building = false;
    build->attempts++;
    build->waiters = 0; /* they have their answer, and must not start another attempt */
    build->time_used = build->blocks_run = build->first_batch = 0;
    /* Memory, descriptors and entries on disk may be had later. */
    build->settled =
        status != KILN_ERR_NO_MEMORY && status != KILN_ERR_IO && status != KILN_ERR_NOT_FOUND;
    end_promise(builder, build);
    pthread_cond_broadcast(&builder->attempt_ended);
    pthread_mutex_unlock(&builder->lock);
    if (status != KILN_OK && unheard)
        builder_report_failure(builder, build);
}

static void drop(struct builder *builder, struct builder_slot *slot)
{
    attempt_end(&slot->attempt);
    builder->dropped += slot->attempt.compiling;
    pthread_mutex_lock(&builder->lock);
    slot->build->building = false;
    pthread_mutex_unlock(&builder->lock);
    slot->build = NULL;
}

static void tend(struct builder *builder, struct builder_slot *slot, bool has_news)
{
    struct build *build = slot->build;
    struct image *image = NULL;
    const bool was_compiling = slot->attempt.compiling;
    const kiln_status status = attempt_continue(&slot->attempt, has_news, &image);
    builder->started += slot->attempt.job.running && !was_compiling;
    if (image || status != KILN_OK) {
        attempt_end(&slot->attempt);
        slot->build = NULL;
        conclude(builder, build, image ? build->accept(build, image) : status);
        return;
    }
    pthread_mutex_lock(&builder->lock);
    const bool wanted = is_wanted(build, clock_now());
    pthread_mutex_unlock(&builder->lock);
    if (!wanted)
        drop(builder, slot);
}

static void start(struct builder *builder, struct builder_slot *slot)
{
    attempt_begin(&slot->attempt, builder->store, &slot->build->unit);
    tend(builder, slot, false);
}

/* Under the lock, which it may let go of for a moment. Only this thread removes builds. */
static void forget(struct builder *builder, struct build *build)
{
    TAILQ_REMOVE(&builder->builds, build, link);
    build->listed = false;
    end_promise(builder, build);
    pthread_mutex_unlock(&builder->lock);
    cache_entry_release(build->owner);
    pthread_mutex_lock(&builder->lock);
}

/* Under the lock. Forgets the builds that have no claim, and returns the one with the best: the
 * first that is waited for, else the one whose kernel has used the most time. */
static struct build *review(struct builder *builder)
{
    const int64_t now = clock_now();
    struct build *best = NULL;
    struct build *next = NULL;
    int cores_wanted = 0;
    builder->watching = false;
    for (struct build *build = TAILQ_FIRST(&builder->builds); build; build = next) {
        next = TAILQ_NEXT(build, link);
        count_time(build, now);
        if (build->building) {
            cores_wanted += wants_core(build, now);
            continue;
        }
        const bool due = build->waiters > 0 || (is_worth_building(build) && is_wanted(build, now) &&
                                                !would_only_hinder(builder, build));
        /* Staying awake a little longer spares a run of short launches from waking this thread. */
        const bool active = now - build->time_counted < WATCH_MILLISECONDS * MILLISECOND;
        if (build->settled || (!due && !active))
            forget(builder, build);
        else if (!due)
            builder->watching = true;
        else if (!best ||
                 (!best->waiters && (build->waiters || build->time_used > best->time_used)))
            best = build;
    }
    if (cores_wanted != builder->cores_wanted)
        builder->cores_wanted = cores_wanted;
    return best;
}

/* Under the lock. Gives `build` a slot, if the limits allow. */
static struct builder_slot *admit(struct builder *builder, struct build *build)
{
    struct builder_slot *vacant = NULL;
    int busy = 0;
    for (struct builder_slot *slot = builder->slots; slot < builder->slots + BUILDER_MAX_JOBS;
         slot++)
        if (slot->build)
            busy++;
        else
            vacant = slot;
    if (!vacant || busy >= (build->waiters > 0 ? builder->total_limit : builder->background_limit))
        return NULL;
    if (build->waiters == 0 && !build->promised)
        ++*build->unproven;
    build->building = true;
    vacant->build = build;
    return vacant;
}

static void wait_for_news(struct builder *builder, bool watching)
{
    struct pollfd sources[BUILDER_MAX_JOBS + 1] = {
        [BUILDER_MAX_JOBS] = {builder->wakeup, POLLIN, 0}};
    int milliseconds = -1;
    for (int i = 0; i < BUILDER_MAX_JOBS; i++) {
        const struct builder_slot *slot = &builder->slots[i];
        sources[i] =
            (struct pollfd){slot->build ? attempt_descriptor(&slot->attempt) : -1, POLLIN, 0};
        milliseconds = slot->build ? TEND_MILLISECONDS : milliseconds;
    }
    poll(sources, COUNT_OF(sources), watching ? WATCH_MILLISECONDS : milliseconds);
    if (sources[BUILDER_MAX_JOBS].revents)
        eventfd_read(builder->wakeup, &(eventfd_t){0});
    for (int i = 0; i < BUILDER_MAX_JOBS; i++)
        if (builder->slots[i].build)
            tend(builder, &builder->slots[i], sources[i].revents != 0);
}

static void *run(void *context)
{
    struct builder *builder = context;
    pthread_setname_np(pthread_self(), "kiln-builder");
    loader_delegate();
    pthread_mutex_lock(&builder->lock);
    while (!builder->stopped) {
        struct build *best = review(builder);
        struct builder_slot *slot = best ? admit(builder, best) : NULL;
        const bool watching = builder->watching;
        pthread_mutex_unlock(&builder->lock);
        if (slot)
            start(builder, slot);
        else
            wait_for_news(builder, watching);
        pthread_mutex_lock(&builder->lock);
    }
    pthread_mutex_unlock(&builder->lock);

    for (int i = 0; i < BUILDER_MAX_JOBS; i++)
        if (builder->slots[i].build)
            drop(builder, &builder->slots[i]);
    pthread_mutex_lock(&builder->lock);
    while (!TAILQ_EMPTY(&builder->builds))
        forget(builder, TAILQ_FIRST(&builder->builds));
    builder->has_ended = true;
    pthread_cond_broadcast(&builder->attempt_ended);
    pthread_mutex_unlock(&builder->lock);
    return NULL;
}

/* ---- Other threads ---- */

static kiln_status start_thread(struct builder *builder)
{
    builder->wakeup = file_keep_clear(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (builder->wakeup < 0)
        return FAIL_SYSTEM("cannot start native builds: %m");
    const kiln_status status =
        thread_start(&builder->thread, builder->cpus, STACK_BYTES, run, builder);
    builder->has_thread = status == KILN_OK;
    if (!builder->has_thread)
        close(builder->wakeup);
    return status;
}

/* Under the lock. Makes the build known to the thread. */
static kiln_status enlist(struct builder *builder, struct build *build)
{
    if (builder->stopped)
        return FAIL(KILN_ERR_INVALID, "the device is closed");
    if (!builder->has_thread)
        TRY(start_thread(builder));
    if (!build->listed) {
        refcount_retain(&build->owner->owners);
        TAILQ_INSERT_TAIL(&builder->builds, build, link);
        build->listed = true;
    }
    return KILN_OK;
}

void builder_note_start(struct builder *builder, struct build *build)
{
    pthread_mutex_lock(&builder->lock);
    if (build->runners++ == 0)
        build->time_counted = clock_now();
    if (!build->listed && enlist(builder, build) == KILN_OK && !builder->watching) {
        builder->watching = true;
        eventfd_write(builder->wakeup, 1);
    }
    pthread_mutex_unlock(&builder->lock);
}

void builder_note_stop(struct builder *builder, struct build *build, int64_t blocks)
{
    pthread_mutex_lock(&builder->lock);
    count_time(build, clock_now());
    build->runners--;
    build->blocks_run += blocks;
    atomic_store_explicit(&build->blocks_ahead, MAX(0, blocks_ahead(build) - blocks),
                          memory_order_relaxed);
    pthread_mutex_unlock(&builder->lock);
}

bool builder_may_promise(struct builder *builder)
{
    pthread_mutex_lock(&builder->lock);
    const bool may = builder->promises_made < MAX_PROMISES;
    pthread_mutex_unlock(&builder->lock);
    return may;
}

void builder_promise(struct builder *builder, struct build *build)
{
    pthread_mutex_lock(&builder->lock);
    if (enlist(builder, build) == KILN_OK) {
        build->promised = true;
        builder->promises_made++;
        builder->promises_open++;
        promise_make();
        eventfd_write(builder->wakeup, 1);
    }
    pthread_mutex_unlock(&builder->lock);
}

/* Under the lock, which it lets go of. The thread may be waiting for this one to load its code. */
static void await_thread(struct builder *builder)
{
    if (thread_wait_until(&builder->attempt_ended, &builder->lock,
                          clock_now() + LOADER_ASSIST_PERIOD))
        return;
    pthread_mutex_unlock(&builder->lock);
    loader_assist();
    pthread_mutex_lock(&builder->lock);
}

static kiln_status wait_locked(struct builder *builder, struct build *build)
{
    const unsigned attempts = build->attempts;
    while (!build->settled && build->attempts == attempts) {
        TRY(enlist(builder, build));
        eventfd_write(builder->wakeup, 1);
        build->waiters++;
        await_thread(builder);
        build->waiters -= build->attempts == attempts;
    }
    return outcome_report(&build->outcome);
}

kiln_status builder_wait(struct builder *builder, struct build *build)
{
    pthread_mutex_lock(&builder->lock);
    const kiln_status status = wait_locked(builder, build);
    pthread_mutex_unlock(&builder->lock);
    return status;
}

void builder_stop(struct builder *builder)
{
    pthread_mutex_lock(&builder->lock);
    const int64_t give_up = clock_now() + PROMISE_PATIENCE;
    while (builder->promises_open > 0 && clock_now() < give_up)
        await_thread(builder);
    const bool has_thread = builder->has_thread && !builder->stopped;
    builder->stopped = true;
    pthread_cond_broadcast(&builder->attempt_ended);
    if (has_thread)
        eventfd_write(builder->wakeup, 1);
    while (has_thread && !builder->has_ended)
        await_thread(builder);
    pthread_mutex_unlock(&builder->lock);
    if (has_thread) {
        pthread_join(builder->thread, NULL);
        close(builder->wakeup);
    }
}
