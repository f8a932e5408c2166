/* The pthread stream executor, behind the `cpu` and `host` back ends.
 *
 * A stream is a queue of ops, of which only the head can run. An op is a number of blocks. A
 * *runner* is a thread that runs blocks: a worker of the pool, or a thread that waits for that
 * stream. At most `threads` run at once. A runner that comes to an op under the lock *leads*: it
 * takes idle workers as its *helpers*, who need no lock.
 *
 * One lock guards all that is not atomic. It is never held while a block runs, code is unloaded or
 * memory is unmapped. Functions that take an executor or a stream need it held, unless they say
 * otherwise. */
#ifndef KILN_CPU_EXECUTOR_H
#define KILN_CPU_EXECUTOR_H

#include "base/thread.h"
#include "src/cpu/mailbox.h"

#include <semaphore.h>

/* What a kernel may use, for its shared and private arrays among others, and room to spare. */
#define KERNEL_STACK_BYTES (6 * MIB)

/* Runners finish together, and so meet at the lock. It is held for well under a microsecond, and a
 * sleep on it costs ten. */
#define LOCK_SPIN_TIME (5 * MICROSECOND)

/* How long an idle thread spins before it sleeps. A wake-up takes up to 50 us under a hypervisor.
 */
#define SPIN_TIME (250 * MICROSECOND)

enum worker_state {
    WORKER_SLEEPING, /* or not started yet */
    WORKER_NAPPING,  /* asleep for a moment: it watches for work, but has no core to spin on */
    WORKER_LEAVING,  /* it has been told to stop spinning */
    WORKER_ACTIVE,   /* on its way to the lock, or leading */
    WORKER_SPINNING, /* idle, and looking at its mailbox */
    WORKER_HELPING   /* until its effort is counted, which may be after it spins again */
};

struct worker {
    enum worker_state state;
    struct cpu_stream *stream; /* whose head it helps with */
    bool leads;                /* it is in a turn of its own */
    bool is_moving;            /* some thread is changing its affinity */
    pid_t id;                  /* the kernel's, or 0 until it first wakes */
    sem_t alarm;               /* ends its sleep */
    pthread_t thread;
    struct executor *executor;
};

struct pool {
    struct worker *workers;
    int size;              /* how many there are: `threads`, unless some could not be started */
    int started;           /* the first worker starts the others, and alone writes this */
    int running;           /* runners, waiters among them */
    int spinning, napping; /* workers in those states */
    int awake;             /* workers in a state from WORKER_ACTIVE on */
    int coming;            /* workers that have been woken, and have not reached the lock */
    int wanted;            /* how many more those are to wake */
    int waiters;           /* the application's threads that are in a wait, */
    int sleeping_waiters;  /* and those of them that have left their core */
    int watcher;           /* the one spinning worker that looks at `offer` */
    int application_cpu;   /* where the application last queued an op */
    int64_t spread_at;     /* when to move late workers, or 0 if none is late */
    uint64_t tickets;      /* one for each turn that has had helpers */
    bool stopping;
};

struct executor {
    struct engine engine;
    const struct log *log;
    const struct builder *builder;
    const struct cpus *cpus;
    int cores;        /* the most runners that are worth having: the lesser of threads and CPUs */
    bool synchronous; /* the `host` back end */
    struct mailbox *mailboxes; /* one for each worker */
    void *constant;
    size_t constant_bytes;

    _Alignas(CACHE_PAIR) pthread_mutex_t lock;
    pthread_cond_t progress; /* for waiters */
    bool closed;
    uint64_t serial;
    TAILQ_HEAD(cpu_streams, cpu_stream) streams, busy, ready;
    struct fault orphan_fault; /* from destroyed streams */
    struct op_store spares;
    struct pool pool;
    STAILQ_HEAD(, buffer) retired;
    size_t bytes_live, bytes_held; /* the second counts the retired too */

    /* Hints, written under the lock and read relaxed without it. They have lines of their own, so
     * that the watcher does not pull the lock's. */
    _Alignas(CACHE_PAIR) atomic_uint_least64_t offer; /* see stream.h */
    atomic_uint_least64_t activity;                   /* the latest op to become ready */
    atomic_int ready_count;
};

/* How many cores compilers need. This and the next two need no lock. */
static inline int executor_cores_lent(const struct executor *executor)
{
    return atomic_load_explicit(&executor->builder->cores_wanted, memory_order_relaxed);
}

/* How many may run at once: fewer than `threads` while a compiler needs a core that they would
 * fill. */
static inline int executor_capacity(const struct executor *executor)
{
    const int threads = executor->engine.threads, lent = executor_cores_lent(executor);
    return lent == 0 ? threads : MAX(1, MIN(threads, executor->cpus->count - lent));
}

static inline struct interruption executor_interruption(const struct executor *executor)
{
    return (struct interruption){&executor->ready_count, &executor->builder->cores_wanted,
                                 executor_cores_lent(executor)};
}

static inline void executor_lock(struct executor *executor)
{
    if (pthread_mutex_trylock(&executor->lock) != 0)
        thread_spin_then_lock(&executor->lock, executor->cpus->count > 1 ? LOCK_SPIN_TIME : 0);
}

static inline void executor_unlock(struct executor *executor)
{
    pthread_mutex_unlock(&executor->lock);
}

#endif
