#include "src/check/race.h"

#include "src/check/history.h"
#include "src/check/memory.h"
#include "src/check/report.h"

/* The part of an access that lies in one page. */
struct part {
    struct access access;
    size_t first, last; /* its bytes in the page */
    bool repeats;       /* it stores what another thread of the block has, in this phase */
};

void race_learn_peeks(struct run *run, uintptr_t address, bool compares)
{
    for (size_t i = 0; i < RECENT_READS; i++) {
        const struct stamp read = {.both = run->recent_reads[i].when};
        if (run->recent_reads[i].address != address || read.thread != run->stamp.thread ||
            read.epoch < run->phase_epoch)
            continue;
        run->recent_reads[i].address = 0;
        if (run->recent_reads[i].site & CHECK_IS_DATA && !compares)
            continue;
        const uint32_t site = run->recent_reads[i].site & ~SITE_FLAGS;
        size_t known = 0;
        while (known < run->peek_count && run->peeks[known] != site)
            known++;
        if (known == run->peek_count && known < MAX_PEEKS)
            run->peeks[run->peek_count++] = site;
    }
}

/* ---- Threads that store one value ---- */

static uint64_t writers_key(const struct part *part, const struct plane *plane, size_t cell,
                            unsigned thread)
{
    return (part->access.address - part->first + (cell << plane->shift)) ^
           (uint64_t)(thread / WARP_LANES) << 56;
}

static bool is_repeated(const struct run *run, const struct plane *plane, const struct part *part)
{
    bool is = part->access.changes_nothing && plane;
    for (size_t cell = is ? part->first >> plane->shift : 0;
         is && cell <= part->last >> plane->shift; cell++)
        is = plane->stamps[cell].epoch >= run->phase_epoch;
    return is;
}

/* Such a thread then reads its own, and so does one that has met it since. */
static bool has_stored_too(const struct run *run, const struct plane *plane, size_t cell,
                           const struct part *part)
{
    const unsigned own = run->stamp.thread % WARP_LANES;
    const uint64_t lanes =
        map_get(&run->writers, writers_key(part, plane, cell, run->stamp.thread));
    for (unsigned lane = 0; lane < WARP_LANES && lanes; lane++)
        if (lanes >> lane & 1 && (lane == own || run->view->lanes[lane] > run->phase_epoch))
            return true;
    return false;
}

static bool stamp_write(struct run *run, struct plane *plane, size_t cell, const struct part *part)
{
    struct stamp *stamp = &plane->stamps[cell];
    if (part->repeats && !race_has_met(run, stamp)) {
        uint64_t *lanes = map_put(&run->writers, writers_key(part, plane, cell, stamp->thread));
        if (!lanes || (!plane->rivals && !plane_add_rivals(part->access.area, plane)))
            return false;
        *lanes |= UINT64_C(1) << stamp->thread % WARP_LANES;
        plane->rivals[cell] = *stamp;
    }
    plane->latest = run->stamp.epoch;
    *stamp = run->stamp;
    return true;
}

/* ---- Comparing ---- */

/* As the block does that has learnt from a counter that it is the last. */
static bool resets_counter(const struct run *run, struct stamp count, const struct access *access)
{
    const struct ticket *ticket = &run->ticket;
    return access->way == WAY_WRITE &&
           (access->address == run->last_atomic ||
            (access->address == ticket->address && count.epoch < run->block_epoch &&
             ticket->stamp.epoch >= run->block_epoch && race_has_met(run, &ticket->stamp)));
}

static bool is_handed_over(const struct run *run, const struct plane *plane, struct stamp stamp,
                           const struct access *access)
{
    if (plane->way == WAY_ATOMIC && resets_counter(run, stamp, access))
        return true;
    if ((plane->way == WAY_ATOMIC || (stamp.site & SITE_POLLS && access->way == WAY_ATOMIC)) &&
        view_knows(run->view, race_key(run, access->area, access->address), stamp.epoch))
        return true;
    return handovers_cover(&run->handovers, run->view, run->stamp.block, stamp);
}

/* A volatile store is an atomic only to a read that takes it for a flag. */
static bool may_poll(uint32_t read, uint32_t atomic)
{
    return read & SITE_POLLS && !(read & CHECK_IS_UNTESTED && atomic & SITE_SIGNALS);
}

static bool are_atomic(const struct run *run, enum way earlier, struct stamp stamp, enum way way)
{
    if (earlier == WAY_ATOMIC && way == WAY_ATOMIC)
        return stamp.epoch >= run->block_epoch ||
               !((stamp.site | run->stamp.site) & CHECK_FOR_BLOCK);
    return (earlier == WAY_ATOMIC && may_poll(run->stamp.site, stamp.site)) ||
           (way == WAY_ATOMIC && may_poll(stamp.site, run->stamp.site));
}

static enum hazard_kind judge(const struct run *run, const struct plane *plane, struct stamp stamp,
                              const struct part *part)
{
    const struct access *access = &part->access;
    if (stamp.epoch < race_floor(run, access->area, plane->slot) ||
        are_atomic(run, plane->way, stamp, access->way))
        return HAZARD_NONE;
    if (plane->slot != run->slot)
        return HAZARD_STREAMS;
    if (stamp.epoch >= run->block_epoch &&
        (race_has_met(run, &stamp) || (part->repeats && plane->way != WAY_ATOMIC)))
        return HAZARD_NONE;
    if (is_handed_over(run, plane, stamp, access))
        return HAZARD_NONE;
    return stamp.epoch < run->block_epoch ? HAZARD_BLOCKS : HAZARD_THREADS;
}

static const char *cure_for(const struct run *run, const struct plane *plane, struct stamp stamp,
                            const struct access *access)
{
    const bool is_cuda = run->deed->routine->declarations->is_cuda;
    const bool is_one_line = !((stamp.site ^ run->stamp.site) & ~SITE_FLAGS);
    if (is_one_line && access->way == WAY_WRITE && plane->way == WAY_WRITE)
        return is_cuda ? "let one thread store it, or use an atomic"
                       : "let one thread store it, as in KILN_ONCE, or use an atomic";
    if (is_one_line)
        return is_cuda ? "use an atomic, or read, __syncthreads(), and then write"
                       : "use an atomic, or read, kiln_barrier(), and then write";
    if (!is_cuda)
        return "put a kiln_barrier() between the two";
    return (stamp.thread ^ run->stamp.thread) < WARP_LANES
               ? "put a __syncthreads() between the two, or a __syncwarp() if they are always in "
                 "one "
                 "warp: lockstep gives no order"
               : "put a __syncthreads() between the two";
}

static bool awaits(uint32_t read, uint32_t write)
{
    return read & CHECK_IS_AWAITED && write & SITE_SIGNALS;
}

static void report(struct run *run, enum hazard_kind kind, const struct plane *plane, size_t cell,
                   struct stamp stamp, const struct part *part)
{
    const struct access *access = &part->access;
    const size_t first = MAX(part->first, cell << plane->shift);
    const size_t end = MIN(part->last + 1, (cell + 1) << plane->shift);
    const struct side before = {history_find(&run->checker->history, plane->slot, stamp.epoch),
                                (enum act)plane->way, stamp};
    struct hazard *hazard = report_add(run, kind, before, report_side(run, (enum act)access->way));
    if (!hazard)
        return;
    hazard->is_signal = kind == HAZARD_BLOCKS && (awaits(stamp.site, run->stamp.site) ||
                                                  awaits(run->stamp.site, stamp.site));
    report_place(run, hazard, access->object, access->area, access->address + first - part->first,
                 end - first);
    hazard->cure = kind == HAZARD_THREADS ? cure_for(run, plane, stamp, access) : hazard->cure;
    if ((stamp.site | run->stamp.site) & CHECK_FOR_BLOCK && kind != HAZARD_STREAMS &&
        (plane->way == access->way))
        hazard->cure =
            access->way == WAY_ATOMIC
                ? "an atomic that ends in _block is none to other blocks: leave that off"
                : "kiln_shared_atomic_* is for shared memory: use kiln_atomic_add or its like";
}

static void compare(struct run *run, const struct plane *plane, const struct part *part)
{
    const bool reads = part->access.way == WAY_READ;
    for (size_t cell = part->first >> plane->shift; cell <= part->last >> plane->shift; cell++) {
        struct stamp stamp = plane->stamps[cell];
        enum hazard_kind kind = judge(run, plane, stamp, part);
        if (kind == HAZARD_NONE && plane->rivals && !(reads && plane->way == WAY_WRITE))
            kind = judge(run, plane, stamp = plane->rivals[cell], part);
        if (kind == HAZARD_NONE ||
            (kind == HAZARD_THREADS && reads && has_stored_too(run, plane, cell, part)))
            continue;
        report(run, kind, plane, cell, stamp, part);
        return;
    }
}

/* ---- Remembering ---- */

static bool remember(struct run *run, struct plane *plane, const struct part *part)
{
    const struct area *area = part->access.area;
    const int shift = __builtin_ctzl(part->first | (part->last + 1));
    if (shift < plane->shift && !plane_split(area, plane, shift))
        return false;
    for (size_t cell = part->first >> plane->shift; cell <= part->last >> plane->shift; cell++)
        if (!(plane->way == WAY_WRITE ? stamp_write(run, plane, cell, part)
                                      : race_stamp(run, area, plane, cell, run->stamp)))
            return false;
    return true;
}

/* Planes that nothing can race with any more make way. */
static struct plane *obtain_plane(const struct run *run, const struct area *area,
                                  struct plane **page, enum way way)
{
    for (struct plane *plane = *page; plane; plane = plane->next)
        if (plane->way == way && plane->slot == run->slot)
            return plane;
    for (struct plane **link = page; *link;) {
        if (history_has_forgotten(&run->checker->history, (*link)->slot, (*link)->latest))
            plane_remove(area, link);
        else
            link = &(*link)->next;
    }
    return plane_add(area, page, run->slot, way);
}

static void note_in_page(struct run *run, struct part *part)
{
    const struct access *access = &part->access;
    struct plane **page = area_page(access->area, access->address);
    struct plane *own = obtain_plane(run, access->area, page, access->way);
    part->repeats = is_repeated(run, own, part);
    for (struct plane *plane = *page; plane; plane = plane->next) {
        plane->quiet = 0;
        if (plane->latest >= race_floor(run, access->area, plane->slot) &&
            (plane->way != access->way || access->way == WAY_WRITE ||
             (access->way == WAY_ATOMIC && run->has_block_atomics && plane->slot == run->slot)))
            compare(run, plane, part);
    }
    if (!own || !remember(run, own, part))
        run->findings->starved = true;
}

void race_note(struct run *run, struct access access)
{
    for (size_t left = access.bytes;;) {
        const size_t first = (access.address - area_start(access.area)) % PAGE_BYTES;
        access.bytes = MIN(left, PAGE_BYTES - first);
        note_in_page(run, &(struct part){access, first, first + access.bytes - 1, false});
        if ((left -= access.bytes) == 0)
            return;
        access.address += access.bytes;
        if (!area_holds(access.area, access.address, 1))
            access.area = memory_host_area(&run->checker->memory, access.address);
        if (!access.area) {
            run->findings->starved = true;
            return;
        }
    }
}
