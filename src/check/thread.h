/* A launch as it runs, and its threads. Each has a stack, and runs until it waits or ends. */
#ifndef KILN_CHECK_THREAD_H
#define KILN_CHECK_THREAD_H

#include "lang/limits.h"
#include "src/check/frames.h"
#include "src/check/objects.h"
#include "src/check/sharing.h"
#include "src/check/spin.h"

#define DEEPEST_LEVEL 24

/* The rounds of loops that a thread runs before the others get a turn. */
#define FULL_FUEL (INT64_C(1) << 22)

/* What a meeting takes of that once there is a hazard, since it lasts as long as many rounds. */
#define MEETING_FUEL 256

enum thread_state {
    THREAD_NEW,
    THREAD_READY,
    THREAD_PAUSED, /* it is out of fuel */
    THREAD_IN_WARP_CALL,
    THREAD_AT_BARRIER,
    THREAD_ENDED,
    THREAD_LEFT /* likewise, by a `return`, so that no meeting misses it */
};

/* Where a thread is at one level: see the hook `mark`. */
struct position {
    int place;
    uint32_t rounds;
    uint64_t path; /* a hash of the places up to this one */
};

/* What a thread waits in: see the hook `meet`. */
struct call {
    int builtin, kind, source;
    uint32_t mask, site;
};

/* It serves another thread once its own has ended. */
struct thread {
    struct check_port port;
    struct run *run;
    struct execution *execution;
    struct thread *next; /* among the spare ones */
    struct fiber *fiber;
    bool is_stopped; /* by a mistake: it only makes its way out */
    struct frame *frame;
    size_t frame_bytes, lost_frames;
    struct call call;
    int depth;
    struct position positions[DEEPEST_LEVEL];
    struct view view;
    _Alignas(16) char scratch[64]; /* what it touches once it is stopped */
};

struct execution {
    struct run *run;
    kiln_entry_ *entry;
    struct kiln_block_ grid;
    struct check_port port; /* that each thread starts with */
    struct objects objects;
    struct frames frames;
    struct sharing sharing;
    struct thread *spares;
    bool was_broken_off; /* a thread was */
    bool is_given_up;    /* as a mistake may keep its blocks from ending */

    /* Of the block. */
    void *scheduler; /* where it goes on when a thread waits */
    bool has_failed; /* as by an assert, which ends all its threads */
    bool is_hurried; /* a thread has run out of fuel, and others may not have had a turn yet */
    bool has_woken;  /* threads that had paused */
    struct spin spin;
    unsigned char states[BLOCK_MAX_THREADS];   /* each an enum thread_state */
    struct thread *threads[BLOCK_MAX_THREADS]; /* those that have started, and not ended */
};

static inline struct thread *thread_of(struct check_port *port)
{
    return CONTAINER_OF(port, struct thread, port);
}

static inline void thread_stop(struct thread *thread)
{
    thread->is_stopped = thread->run->is_upset = thread->execution->was_broken_off = true;
    thread->port.fuel = -1;
}

/* For the thread that runs. It returns once the thread has been made ready. */
static inline void thread_wait(struct thread *thread, enum thread_state state)
{
    thread->execution->states[thread->run->stamp.thread] = (unsigned char)state;
    fiber_switch(&thread->fiber->paused, thread->execution->scheduler);
}

#endif
