/* One op as the worker runs it, and what is found meanwhile.
 *
 * Time is counted in *epochs*. A new one starts with each op and each block, at each barrier and
 * fence, and with each loop that threads share. So a stamp's epoch tells whether it is this
 * launch's, this block's, from after the last barrier, or this loop's. */
#ifndef KILN_CHECK_RUN_H
#define KILN_CHECK_RUN_H

#include "base/common.h"
#include "src/check/checker.h"
#include "src/check/hazard.h"
#include "src/check/spin.h"

#include <kiln/detail/check_abi.h>
#include <setjmp.h>

#define MAX_HAZARDS 64
#define MAX_PEEKS 64
#define RECENT_READS 8
#define HOST_PAGES 64
#define SIGHTS 256
#define NO_BLOCK UINT32_MAX

typedef void touch_hook(struct kiln_hooks_ *hooks, uintptr_t address, size_t bytes, int how,
                        uintptr_t site);

/* An argument that points into an allocation, or into registered memory. */
struct pointer {
    const kiln_field *field;
    uintptr_t address;
    struct extent extent;
    struct area *area; /* null for registered memory */
};

/* What a block has handed to the others, by a fence and then an atomic: its plain accesses from
 * `first` to before `fence`, and its atomics up to `last`. */
struct handover {
    uint64_t first, fence, last;
};

/* A hazard that the probe met, and the way there: it counts only if the launch goes that way too.
 */
struct suspicion {
    struct hazard hazard;
    uint64_t touches, trail;
};

/* Memory that a kernel may touch. */
struct place {
    struct extent extent;
    struct area *area; /* null if it has no shadow */
};

struct run {
    struct kiln_hooks_ hooks;
    touch_hook *usual_touch;                /* `hooks.touch`, unless there is a suspicion */
    void (*yield)(struct checker *checker); /* the worker's: other ops have their turn */
    struct spin spin;
    struct checker *checker;
    const struct op *op;
    const struct deed *deed;
    size_t slot;
    const struct record *records; /* the history's */
    struct findings *findings;
    struct hazard hazards[MAX_HAZARDS];
    size_t hazard_count;

    /* The access that is being checked; and the epochs at which all round it began. */
    struct stamp stamp;
    uint64_t first_epoch, block_epoch, phase_epoch, loop_epoch;

    /* The rest is a launch's. */
    struct kiln_block_ grid;
    struct kiln_room_ *rooms,
        *rooms_end; /* hold those of the threads' variables that are on the heap */
    struct extent arena, stack, arguments, params;
    struct area *shared; /* one for each of the code's variables */
    struct pointer pointers[LAYOUT_MAX_ARGUMENTS];
    size_t pointer_count;
    struct place host_pages[HOST_PAGES];
    struct place sights[2][SIGHTS]; /* by site: where it last read, and where it last wrote */
    uintptr_t base;                 /* of the code */
    jmp_buf escape;                 /* out of the block */

    int64_t spins_since; /* of the block: 0 until it does, and CLOCK_NEVER once that is logged */
    unsigned threads;
    int depth;            /* of loops that threads share */
    bool knows_thread;    /* the block has asked for its thread's number or count */
    bool threads_differ;  /* each has had a value of its own, from a scan or an atomic */
    uint64_t fence_epoch; /* of the block's latest fence, or 0 */
    uint64_t acquired;    /* the block has seen the handovers whose `fence` is no later */
    struct handover *handovers;
    size_t handover_count, handover_capacity;

    /* A *peek* is a read of what an atomic then tests again, as before a compare-and-swap. */
    struct {
        uintptr_t address;
        uint32_t site;
    } recent_reads[RECENT_READS];
    size_t read_count;
    uint32_t peeks[MAX_PEEKS];
    size_t peek_count;

    struct hazard *blank_read; /* that of the latest read, if it has one */

    struct suspicion suspicion;
    uint64_t trail; /* a hash of the sites so far, while there is a suspicion */
    struct probe *probe;
};

static inline struct run *run_of(struct kiln_hooks_ *hooks)
{
    return CONTAINER_OF(hooks, struct run, hooks);
}

static inline uint32_t run_site(const struct run *run, uintptr_t address)
{
    return (uint32_t)(address - run->base);
}

static inline struct place *run_sight(struct run *run, uintptr_t site, bool writes)
{
    return &run->sights[writes][site / 4 % SIGHTS];
}

static inline void run_note_read(struct run *run, uintptr_t address, uint32_t site)
{
    const size_t slot = run->read_count++ % RECENT_READS;
    run->recent_reads[slot].address = address;
    run->recent_reads[slot].site = site;
}

static inline uint64_t run_next_epoch(struct run *run)
{
    const uint64_t epoch = ++run->checker->history.epoch;
    run->stamp.epoch = epoch & MOST_EPOCH;
    return epoch;
}

static inline uint64_t trail_extend(uint64_t trail, uintptr_t site)
{
    return trail * UINT64_C(0x9e3779b97f4a7c15) + site;
}

#endif
