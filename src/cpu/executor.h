/* The pthread stream executor, behind the `cpu` and `host` back ends.
 *
 * A stream is a queue of ops, of which only the head can run. An op is a number of blocks. A stream
 * whose head has unclaimed blocks is *ready*; one whose head waits for an event is *parked*, and
 * holds no thread. A *runner* is a thread that claims and runs blocks: a worker of the pool, or a
 * thread that waits for that stream. At most `threads` run at once.
 *
 * One lock guards all that is not atomic. It is never held while a block runs, code is unloaded or
 * memory is unmapped. Functions need it held unless they say otherwise. */
#ifndef KILN_CPU_EXECUTOR_H
#define KILN_CPU_EXECUTOR_H

#include "base/clock.h"
#include "base/common.h"
#include "base/thread.h"
#include "src/backend.h"
#include "src/fault.h"

/* What a kernel may use, for its shared and private arrays among others, and room to spare. */
#define KERNEL_STACK_BYTES (6 * MIB)

/* Runners finish together, and so meet at the lock. It is held for well under a microsecond, and a
 * sleep on it costs ten. */
#define LOCK_SPIN_TIME (5 * MICROSECOND)

#define NO_SERIAL UINT64_MAX

/* One record of an event. */
struct mark {
    int owners; /* the event while this is its latest, and the ops that record or await it */
    bool done;
    int64_t time;
    struct fault fault;
    struct cpu_stream *stream; /* until it is done: where it is queued, */
    uint64_t serial;           /* and as which op */
    struct cpu_stream *parked; /* the streams that await it, through `next_parked` */
    struct mark *next_spare;
};

enum op_kind { OP_LAUNCH, OP_COPY, OP_ZERO, OP_RECORD, OP_WAIT };

/* With a trace, one follows each op in memory. Its runners write it, and the last one reads it. */
struct op_times {
    struct trace *trace;
    atomic_int_least64_t start, end; /* 0 until it runs, or parks its stream */
    _Atomic(const char *) tier;
};

/* Ops are recycled with their payload buffers, so a steady state allocates nothing. */
struct op {
    struct op *next;
    uint64_t serial; /* the order in which ops were queued, across the executor */
    enum op_kind kind;
    int runners;
    int64_t blocks, blocks_done; /* the second by a streak that broke off */
    int64_t rate;                /* the lowest that its runners measured, or 0 */
    void *payload;               /* a launch's arguments, or a constant write's bytes */
    size_t payload_capacity;
    struct op_times *times; /* null without a trace */
    union {
        struct {
            struct routine *routine;
            struct dispatch dispatch;
            struct kiln_block_ grid;
            atomic_bool raised; /* whoever sets it writes the next two */
            int64_t raised_block, raised_values[4];
        } launch;
        struct {
            char *dst;
            const char *src;
            size_t bytes;
        } memory;
        struct mark *mark;
    };
};

/* The head op's blocks are dealt out in equal runs, one to a lane. A runner starts in its CPU's
 * lane, so that launch after launch it meets the data that its cache still holds, and then helps in
 * the others. */
#define MAX_LANES 64
struct lane {
    /* Runners raise it, relaxed: they take and leave the lock round their work, which orders it. */
    _Alignas(CACHE_LINE) atomic_int_least64_t next;
    int64_t end;
};

/* How fast a kernel's blocks ran when it was last timed. A *rate* is how many take RANGE_TIME. */
#define PACES 16
struct pace {
    const struct routine *routine; /* only ever compared */
    int64_t blocks, rate;
    unsigned turns;
};

struct cpu_stream {
    struct stream base;
    int owners; /* the handle, the ops while there are any, and each waiter */
    bool ready;
    struct op *head, *tail;
    size_t length;
    /* The head's, or NO_SERIAL: every op before it is done. Waiters spin on it without the lock. */
    atomic_uint_least64_t head_serial;
    uint64_t wake_after; /* the earliest serial that a waiter needs done, or NO_SERIAL */
    struct fault fault;
    struct cpu_stream *next_parked;
    TAILQ_ENTRY(cpu_stream) all_link, busy_link, ready_link;
    struct pace paces[PACES];
    int lane_count;       /* of the head */
    uint64_t lanes_taken; /* a bit for each that a runner has started in */
    struct lane lanes[];
};

/* Device memory, which after kiln_free() is kept until the ops up to `serial` are done. */
struct buffer {
    struct allocation allocation;
    void *mapping; /* null if it is on the heap */
    size_t mapped_bytes;
    uint64_t serial;
    STAILQ_ENTRY(buffer) link;
};

struct pool {
    pthread_t *threads; /* the first starts the others */
    int started;
    int running;  /* runners, waiters among them */
    int spinning; /* idle threads that will see ready work without being woken */
    int sleeping, wakeups;
    int waiters; /* the application's threads that are in a wait */
    int waker_cpu;
    int64_t last_move; /* of a worker, away from its waker */
    bool stopping;
    pthread_cond_t work;
};

struct executor {
    struct engine engine;
    const struct log *log;
    const struct builder *builder;
    int cpus;
    bool synchronous; /* the `host` back end */
    void *constant;
    size_t constant_bytes;

    _Alignas(CACHE_LINE) pthread_mutex_t lock;
    pthread_cond_t progress; /* for waiters */
    bool closed;
    uint64_t serial;
    TAILQ_HEAD(streams, cpu_stream) streams, busy, ready;
    struct fault orphan_fault; /* from destroyed streams */
    struct op *spare_ops;
    struct mark *spare_marks;
    struct pool pool;
    STAILQ_HEAD(, buffer) retired;
    size_t bytes_live, bytes_held; /* the second counts the retired too */

    /* Hints, written under the lock and read relaxed without it. They have a line of their own, so
     * that spinners do not pull the lock's. */
    _Alignas(CACHE_LINE) atomic_uint_least64_t offer; /* the first ready op's serial, or 0 */
    atomic_uint_least64_t activity;                   /* the latest op to become ready */
    atomic_int ready_count;
};

static inline struct executor *executor_of(const struct cpu_stream *stream)
{
    return CONTAINER_OF(stream->base.engine, struct executor, engine);
}

/* How many may run at once: fewer than `threads` while a compiler needs a core that they would
 * fill. It needs no lock. */
static inline int executor_capacity(const struct executor *executor)
{
    const int threads = executor->engine.threads;
    const int lent = atomic_load_explicit(&executor->builder->cores_wanted, memory_order_relaxed);
    return lent == 0 ? threads : MAX(1, MIN(threads, MAX(threads, executor->cpus) - lent));
}

static inline void executor_lock(struct executor *executor)
{
    if (pthread_mutex_trylock(&executor->lock) != 0)
        thread_spin_then_lock(&executor->lock, executor->cpus > 1 ? LOCK_SPIN_TIME : 0);
}

static inline void executor_unlock(struct executor *executor)
{
    pthread_mutex_unlock(&executor->lock);
}

/* ---- stream.c: the order of ops ---- */

kiln_status stream_create(struct executor *executor, struct cpu_stream **out);

/* The last owner passes the stream's fault to the device. */
void stream_release(struct cpu_stream *stream);

/* Appends an op, which becomes the stream's. */
void stream_push(struct cpu_stream *stream, struct op *op);

/* Removes `count` ops that have run, and moves on this stream and those that waited for it. The
 * stream may be freed. */
void stream_finish(struct cpu_stream *stream, size_t count);

/* Takes the stream off the ready list; with `again`, puts it back at the end. */
void stream_leave_ready(struct cpu_stream *stream, bool again);

/* ---- op.c: ops and marks ---- */

kiln_status op_create(struct executor *executor, enum op_kind kind, const void *payload,
                      size_t bytes, struct op **out);
void op_recycle(struct executor *executor, struct op *op);
void op_set_launch(struct op *op, const struct launch *launch, const void *constant);
void op_set_memory(struct op *op, void *dst, const void *src, size_t bytes);

/* Without the lock. */
void op_run(const struct op *op, int64_t first, int64_t end);
void op_run_untraced(const struct op *op, int64_t first, int64_t end);

kiln_status mark_create(struct executor *executor, struct mark **out);
void mark_release(struct executor *executor, struct mark *mark);
void spares_free(struct executor *executor);

/* ---- runner.c: running blocks ---- */

/* Deals out the blocks of a new head. */
void runner_deal(struct cpu_stream *stream);

/* Runs blocks of a ready stream's head, letting go of the lock meanwhile. */
void runner_take_turn(struct cpu_stream *stream);

/* ---- pace.c: how long blocks take, which sizes the claims ---- */

/* Runners that claim this much at a time spend well under 1% on claiming, finish close together
 * however uneven the blocks are, and soon give way to another stream or a compiler. */
#define RANGE_TIME (32 * MICROSECOND)
#define TINY_TIME (2 * MICROSECOND) /* less work than this is not worth sharing */

/* The rate to expect of the head, which is 1 where nothing is known. */
int64_t pace_expect(struct cpu_stream *stream);
bool pace_is_tiny(struct cpu_stream *stream);

/* Whether a turn at the head should time its ranges. */
bool pace_is_due(struct cpu_stream *stream);

/* Keeps the rate for the next launch like the head. */
void pace_note(struct cpu_stream *stream, int64_t rate);

/* ---- streak.c: tiny launches in a row ---- */

bool streak_may_start(struct cpu_stream *stream);

/* Lets go of the lock meanwhile. Returns how many ops it ran to their end, all of one routine. */
size_t streak_run(struct cpu_stream *stream);

/* ---- pool.c: the workers ---- */

/* Without the lock. */
kiln_status pool_start(struct executor *executor);
void pool_stop(struct executor *executor);

/* Wakes at most `most` workers, if ready blocks have no idle thread to take them. */
void pool_recruit(struct executor *executor, int most);

/* Only sees to it that each ready stream gets a runner, who then recruits more. The thread that
 * queues an op may be about to run it itself. */
void pool_announce(struct executor *executor);

/* Whether an idle thread may spin without taking a core from a runner or the application. */
bool pool_has_spare_core(const struct executor *executor);

/* Idles without the lock, and returns the time. */
int64_t pool_pause(int64_t nanoseconds);
#define SHORTEST_PAUSE 200 /* about a cache miss between cores */

/* How long an idle thread spins: about what a sleep and a wake-up cost under a hypervisor. */
#define SPIN_TIME (50 * MICROSECOND)

/* ---- wait.c: waiting, and working meanwhile ---- */

/* Until the ops up to `serial` are done. They let go of the lock meanwhile. */
kiln_status wait_for_stream(struct cpu_stream *stream, uint64_t serial, int64_t deadline);
kiln_status wait_for_all(struct executor *executor, uint64_t serial, int64_t deadline);

/* ---- tracing.c: for ops that have `times` ---- */

/* Without the lock, in place of op_run_untraced(). */
void tracing_run(const struct op *op, int64_t first, int64_t end);

/* As an op leaves its stream, before its routine is released or its mark is used again. */
void tracing_finish(const struct cpu_stream *stream, const struct op *op);

/* ---- memory.c: device memory ---- */

/* Without the lock. */
kiln_status memory_allocate(struct engine *engine, size_t bytes, struct allocation **out);
void memory_release(struct engine *engine, struct allocation *allocation);

/* Frees the retired buffers that no op can reach, letting go of the lock meanwhile. */
void memory_reclaim(struct executor *executor);

#endif
