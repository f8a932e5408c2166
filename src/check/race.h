/* Which accesses race: those of two streams, of two blocks, and of two threads of a block. */
#ifndef KILN_CHECK_RACE_H
#define KILN_CHECK_RACE_H

#include "src/check/object.h"
#include "src/check/run.h"

struct access {
    struct area *area;
    const struct object *object; /* null for a copy */
    uintptr_t address;
    size_t bytes;
    enum way way;
    bool changes_nothing; /* it writes what is there */
};

/* Compares an access, whose stamp is the run's, with earlier ones, and remembers it. Host memory
 * may run on past its area. */
void race_note(struct run *run, struct access access);

/* What stands for an address in handover.h. */
static inline uint64_t race_key(const struct run *run, const struct area *area, uintptr_t address)
{
    return area->kind == AREA_SHARED ? address ^ (uint64_t)(run->stamp.block + 1) << 47 : address;
}

/* For an atomic that tests what is there. Unless it `compares` that with what was read, it makes
 * no peek of a read whose value is data. */
void race_learn_peeks(struct run *run, uintptr_t address, bool compares);

#define RACE_INLINE __attribute__((always_inline)) static inline

RACE_INLINE void race_note_read(struct run *run, uintptr_t address, uint32_t site)
{
    const size_t slot = run->read_count++ % RECENT_READS;
    run->recent_reads[slot].address = address;
    run->recent_reads[slot].when = run->stamp.both;
    run->recent_reads[slot].site = site;
}

/* The first epoch of a plane's that need not come before the present access. */
RACE_INLINE uint64_t race_floor(const struct run *run, const struct area *area, size_t slot)
{
    return area->kind == AREA_SHARED ? run->phase_epoch : run->records[slot].unordered;
}

/* Whether the block's own access comes before the present one by a barrier or within the warp. */
RACE_INLINE bool race_has_met(const struct run *run, const struct stamp *stamp)
{
    return stamp->epoch < run->phase_epoch || stamp->thread == run->stamp.thread ||
           ((stamp->thread ^ run->stamp.thread) < WARP_LANES &&
            stamp->epoch < run->view->lanes[stamp->thread % WARP_LANES]);
}

/* Reads do not race with each other, nor do atomics. So a cell keeps what a later write would race
 * with: an earlier block's stamp before this block's, and two threads' of this phase, from two
 * warps if it can. False if memory ran out. */
RACE_INLINE bool race_stamp(const struct run *run, const struct area *area, struct plane *plane,
                            size_t cell, struct stamp now)
{
    struct stamp *stamp = &plane->stamps[cell];
    plane->latest = now.epoch;
    if (stamp->epoch >= race_floor(run, area, run->slot)) {
        if (area->input_of == run->first_epoch)
            return true;
        if (stamp->epoch < run->block_epoch) {
            if (run->handovers.records.count == 0 ||
                !handovers_cover(&run->handovers, run->view, now.block, *stamp))
                return true;
        } else if (!race_has_met(run, stamp)) {
            if (!plane->rivals && !plane_add_rivals(area, plane))
                return false;
            struct stamp *rival = &plane->rivals[cell];
            if ((stamp->thread ^ now.thread) >= WARP_LANES || race_has_met(run, rival))
                *rival = *stamp;
        }
    }
    *stamp = now;
    return true;
}

RACE_INLINE bool race_is_past(const struct run *run, const struct stamp *stamp, uint64_t floor)
{
    return stamp->epoch < floor || (stamp->epoch >= run->block_epoch && race_has_met(run, stamp));
}

/* Whether all that a plane has seen of a cell is known at once to come before the present access.
 */
RACE_INLINE bool race_comes_before(const struct run *run, const struct area *area,
                                   const struct plane *plane, size_t at, int shift)
{
    const uint64_t floor = race_floor(run, area, plane->slot);
    const size_t cell = at >> plane->shift;
    return (plane->shift >= shift && plane->slot == run->slot &&
            race_is_past(run, &plane->stamps[cell], floor) &&
            (!plane->rivals || race_is_past(run, &plane->rivals[cell], floor)));
}

/* A plane of reads has this as its `quiet` if its cells have 1 << shift bytes, and a read has found
 * in this epoch that no write to the page can race with it. A write clears that. */
RACE_INLINE uint64_t race_quietness(const struct run *run, int shift)
{
    return (run->stamp.both | UINT16_MAX) - (uint64_t)shift;
}

/* Whether a read is of the commonest kind, which adds nothing: of what the launch can only read,
 * and has; or of what two threads have read in this phase, so that any write would race. */
RACE_INLINE bool race_is_repeat(const struct run *run, const struct area *area, uintptr_t address,
                                int shift)
{
    const size_t offset = address - area_start(area), cell = offset % PAGE_BYTES >> shift;
    const struct plane *plane = area->pages[offset >> PAGE_SHIFT];
    if (!plane || plane->quiet != race_quietness(run, shift))
        return false;
    if (!plane->rivals)
        return area->input_of == run->first_epoch && plane->stamps[cell].epoch >= run->first_epoch;
    return run->has_only_barriers && plane->rivals[cell].epoch == run->stamp.epoch;
}

/* race_pass() for most other reads: of what two threads have read in this epoch. */
RACE_INLINE bool race_pass_again(struct run *run, const struct area *area, uintptr_t address,
                                 int shift, uint32_t site)
{
    const size_t offset = address - area_start(area), cell = offset % PAGE_BYTES >> shift;
    struct plane *plane = area->pages[offset >> PAGE_SHIFT];
    if (!plane || plane->quiet != race_quietness(run, shift) || !plane->rivals)
        return false;
    struct stamp *stamp = &plane->stamps[cell], *rival = &plane->rivals[cell];
    const uint64_t apart = stamp->both ^ run->stamp.both,
                   rival_apart = rival->both ^ run->stamp.both;
    if (rival_apart == 0 || (apart | rival_apart) > UINT16_MAX)
        return false;
    if ((apart ^ rival_apart) < WARP_LANES) {
        *rival = apart < WARP_LANES ? *rival : *stamp;
        stamp->both = run->stamp.both;
        stamp->site = site;
    }
    race_note_read(run, address, site);
    return true;
}

/* race_note() for an aligned access of 1 << shift bytes. False, with nothing done, unless it is
 * plain that it races with none. */
RACE_INLINE bool race_pass(struct run *run, const struct area *area, uintptr_t address, int shift,
                           enum way way, uint32_t site)
{
    const size_t offset = address - area_start(area), at = offset % PAGE_BYTES;
    struct plane *own = NULL;
    bool is_quiet = true;
    for (struct plane *plane = area->pages[offset >> PAGE_SHIFT]; plane; plane = plane->next) {
        if (plane->way == way && plane->slot == run->slot)
            own = plane;
        if (way != WAY_READ)
            plane->quiet = 0;
        if ((plane->way == way && way != WAY_WRITE) ||
            plane->latest < race_floor(run, area, plane->slot))
            continue;
        if (!race_comes_before(run, area, plane, at, shift))
            return false;
        is_quiet = false;
    }
    if (!own || own->shift != shift)
        return false;
    if (way == WAY_READ && is_quiet)
        own->quiet = race_quietness(run, shift);
    struct stamp now = run->stamp;
    now.site = site;
    if (way == WAY_READ)
        race_note_read(run, address, site);
    if (way != WAY_WRITE)
        return race_stamp(run, area, own, at >> shift, now);
    own->latest = now.epoch;
    own->stamps[at >> shift] = now;
    return true;
}

#endif
