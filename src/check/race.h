/* Which accesses race: those of two streams, of two blocks, and of two threads of a block. */
#ifndef KILN_CHECK_RACE_H
#define KILN_CHECK_RACE_H

#include "src/check/run.h"

void race_start_block(struct run *run);

/* Compares an access, whose stamp is the run's, with earlier ones, and remembers it. Host memory
 * may run on past its area. */
void race_note(struct run *run, struct area *area, uintptr_t address, size_t bytes, enum way way);

/* For each atomic, before race_note(). */
void race_note_atomic(struct run *run);

/* Whether a fence and atomics put an earlier access of this launch before the present one. */
bool race_was_handed_over(const struct run *run, uint64_t epoch, enum way way);

static inline bool ways_conflict(enum way earlier, enum way later)
{
    return earlier != later || later == WAY_WRITE;
}

/* Reads do not race with each other, nor do atomics. So a cell keeps what a later write would race
 * with: an earlier block's stamp before this block's, and two different threads' of this phase.
 * False if memory ran out. */
__attribute__((always_inline)) static inline bool race_stamp(const struct run *run,
                                                             const struct area *area,
                                                             struct plane *plane, size_t cell,
                                                             struct stamp now)
{
    struct stamp *stamp = &plane->stamps[cell];
    plane->latest = now.epoch;
    if (plane->way != WAY_WRITE && stamp->epoch >= run->first_epoch) {
        if (stamp->epoch < run->block_epoch &&
            (run->acquired == 0 || !race_was_handed_over(run, stamp->epoch, plane->way)))
            return true;
        if (stamp->epoch >= run->phase_epoch && stamp->thread != now.thread &&
            stamp->thread != SOME_THREAD) {
            if (now.thread == SOME_THREAD || area->input_of == run->first_epoch ||
                area->kind == AREA_CONSTANT)
                return true;
            if (!plane->rivals && !plane_add_rivals(area, plane))
                return false;
            plane->rivals[cell] = *stamp;
        }
    }
    *stamp = now;
    return true;
}

#endif
