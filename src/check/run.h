/* One op as the worker runs it, and what is found meanwhile.
 *
 * Time is counted in *epochs*. A new one starts with each op and each block, and wherever threads
 * meet, pass a fence or publish. So a stamp's epoch tells whether it is this launch's, this
 * block's, or from after the last barrier, which is this *phase's*. */
#ifndef KILN_CHECK_RUN_H
#define KILN_CHECK_RUN_H

#include "base/common.h"
#include "src/check/checker.h"
#include "src/check/handover.h"
#include "src/check/hazard.h"

#define MAX_HAZARDS 128
#define MAX_PEEKS 64
#define RECENT_READS 8
#define HOST_PAGES 64

/* Host memory that a kernel may touch. */
struct host_page {
    struct extent extent;
    struct area *area; /* null if memory ran out */
};

struct run {
    /* The access that is being checked; and the epochs at which all round it began. */
    struct stamp stamp;
    uint64_t first_epoch, block_epoch, phase_epoch;
    size_t slot;
    bool has_only_barriers;       /* see struct check_table */
    const struct record *records; /* the history's */

    /* A *peek* is a read of what an atomic then tests again, as before a compare-and-swap. */
    size_t read_count, peek_count;
    struct {
        uintptr_t address;
        uint64_t when; /* a stamp's `both` */
        uint32_t site;
    } recent_reads[RECENT_READS];
    uint32_t peeks[MAX_PEEKS];

    void (*yield)(struct checker *checker); /* the worker's: other ops have their turn */
    struct checker *checker;
    const struct op *op;
    struct deed *deed;
    struct findings *findings;
    struct hazard hazards[MAX_HAZARDS];
    size_t hazard_count;

    /* The rest is a launch's. */
    struct view *view; /* that of the thread which runs */
    uintptr_t
        last_atomic; /* whose result that thread has used, as to learn that it is the last; or 0 */
    bool is_upset;   /* a thread of the block has stopped, or has missed a meeting */
    struct ticket {
        uintptr_t address;
        struct stamp stamp;
    } ticket; /* the latest such in device memory, whose result the block may have shared since */
    bool has_block_atomics; /* in device memory, so that atomics may race with each other */
    struct handovers handovers;
    struct map writers; /* in this phase, by address and warp: the lanes that stored one value */
    struct host_page host_pages[HOST_PAGES];
};

static inline uint64_t run_next_epoch(struct run *run)
{
    const uint64_t epoch = ++run->checker->history.epoch;
    run->stamp.epoch = epoch & MOST_EPOCH;
    return epoch;
}

static inline void run_start_phase(struct run *run)
{
    run->phase_epoch = run_next_epoch(run);
    map_clear(&run->writers);
}

static inline uint32_t site_of(int line)
{
    return (uint32_t)line & ~(uint32_t)CHECK_IN_LIBRARY;
}

#endif
