#include "src/check/race.h"

#include "src/check/history.h"
#include "src/check/memory.h"
#include "src/check/report.h"
#include "src/check/run.h"
#include "src/check/shadow.h"

#include <stdlib.h>

struct access {
    struct area *area;
    uintptr_t address;
    size_t bytes;
    enum way way;
    size_t first, last; /* its bytes in the page */
};

void race_start_block(struct run *run)
{
    run->block_epoch = run->phase_epoch = run->loop_epoch = run_next_epoch(run);
    run->fence_epoch = run->acquired = 0;
}

/* ---- Order through fences and atomics ---- */

static struct handover *add_handover(struct run *run)
{
    if (run->handover_count == run->handover_capacity) {
        const size_t capacity = 2 * run->handover_capacity + 16;
        struct handover *larger = reallocarray(run->handovers, capacity, sizeof *larger);
        run->findings->starved |= !larger;
        if (!larger)
            return NULL;
        run->handovers = larger;
        run->handover_capacity = capacity;
    }
    return &run->handovers[run->handover_count++];
}

/* Which atomic saw which is not followed: any one takes over all that has been handed over. */
void race_note_atomic(struct run *run)
{
    struct handover *latest = run->handover_count ? &run->handovers[run->handover_count - 1] : NULL;
    if (latest)
        run->acquired = latest->fence;
    if (run->fence_epoch == 0)
        return;
    if (!latest || latest->first != run->block_epoch)
        latest = add_handover(run);
    if (latest)
        *latest = (struct handover){run->block_epoch, run->fence_epoch, run->stamp.epoch};
}

bool race_was_handed_over(const struct run *run, uint64_t epoch, enum way way)
{
    if (run->acquired == 0 || epoch < run->handovers[0].first)
        return false;
    size_t low = 0;
    for (size_t high = run->handover_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(run->handovers[middle].first <= epoch ? &low : &high) = middle;
    }
    const struct handover *handover = &run->handovers[low];
    return way == WAY_ATOMIC ? epoch <= handover->last
                             : epoch < MIN(handover->fence, run->acquired);
}

/* ---- Comparing ---- */

/* Outside the loops every thread runs the code. If all store one value, each then reads its own. */
static bool threads_race(const struct run *run, unsigned earlier, enum way earlier_way,
                         enum way way)
{
    const unsigned now = run->stamp.thread;
    if (earlier == SOME_THREAD || now == SOME_THREAD)
        return false;
    if (earlier == EVERY_THREAD && earlier_way == WAY_WRITE)
        return way == WAY_ATOMIC || (way == WAY_WRITE && now != EVERY_THREAD);
    if (earlier == EVERY_THREAD && now == EVERY_THREAD)
        return earlier_way == WAY_ATOMIC || !run->threads_differ;
    return earlier != now;
}

/* A block's one thread has the number 0, so all iterations of a loop meet at a[kiln_thread_id()].
 */
static bool may_be_own_element(const struct run *run, struct area *area, uint64_t epoch)
{
    if (run->knows_thread && run->depth > 0 && epoch >= run->loop_epoch)
        area->by_thread = run->block_epoch;
    return area->by_thread == run->block_epoch;
}

static enum hazard_kind judge(const struct run *run, const struct plane *plane, struct stamp stamp,
                              const struct access *access)
{
    if (stamp.epoch < run->records[plane->slot].unordered)
        return HAZARD_NONE;
    if (plane->slot != run->slot)
        return HAZARD_STREAMS;
    if (stamp.epoch >= run->block_epoch &&
        (stamp.epoch < run->phase_epoch ||
         !threads_race(run, stamp.thread, plane->way, access->way) ||
         may_be_own_element(run, access->area, stamp.epoch)))
        return HAZARD_NONE;
    if (race_was_handed_over(run, stamp.epoch, plane->way))
        return HAZARD_NONE;
    return stamp.epoch < run->block_epoch ? HAZARD_BLOCKS : HAZARD_THREADS;
}

static void report(struct run *run, enum hazard_kind kind, const struct plane *plane, size_t cell,
                   struct stamp stamp, const struct access *access)
{
    const size_t first = MAX(access->first, cell << plane->shift);
    const size_t end = MIN(access->last + 1, (cell + 1) << plane->shift);
    struct hazard hazard = report_describe(
        run, kind, access->area, access->address + first - access->first, end - first, access->way);
    hazard.before = (struct side){history_find(&run->checker->history, plane->slot, stamp.epoch),
                                  plane->way, stamp, NULL};
    hazard.is_in_one_loop = run->depth > 0 && stamp.epoch >= run->loop_epoch;
    report_add(run, hazard);
}

static void compare(struct run *run, const struct plane *plane, const struct access *access)
{
    for (size_t cell = access->first >> plane->shift; cell <= access->last >> plane->shift;
         cell++) {
        struct stamp stamp = plane->stamps[cell];
        enum hazard_kind kind = judge(run, plane, stamp, access);
        if (kind == HAZARD_NONE && plane->rivals && plane->rivals[cell].epoch >= run->phase_epoch) {
            stamp = plane->rivals[cell];
            kind = judge(run, plane, stamp, access);
        }
        if (kind != HAZARD_NONE) {
            report(run, kind, plane, cell, stamp, access);
            return;
        }
    }
}

/* ---- Remembering ---- */

static bool remember(const struct run *run, struct plane *plane, const struct access *access)
{
    const int shift = __builtin_ctzl(access->first | (access->last + 1));
    if (shift < plane->shift && !plane_split(access->area, plane, shift))
        return false;
    for (size_t cell = access->first >> plane->shift; cell <= access->last >> plane->shift; cell++)
        if (!race_stamp(run, access->area, plane, cell, run->stamp))
            return false;
    return true;
}

/* Planes that nothing can race with any more make way. */
static struct plane *add_plane(const struct run *run, const struct area *area, struct plane **page,
                               enum way way)
{
    for (struct plane **link = page; *link;) {
        if (history_has_forgotten(&run->checker->history, (*link)->slot, (*link)->latest))
            plane_remove(area, link);
        else
            link = &(*link)->next;
    }
    return plane_add(area, page, run->slot, way);
}

static void note_in_page(struct run *run, const struct access *access)
{
    struct plane **page = area_page(access->area, access->address);
    struct plane *own = NULL;
    for (struct plane *plane = *page; plane; plane = plane->next) {
        if (plane->way == access->way && plane->slot == run->slot)
            own = plane;
        if (plane->latest >= run->records[plane->slot].unordered &&
            ways_conflict(plane->way, access->way))
            compare(run, plane, access);
    }
    if (!own)
        own = add_plane(run, access->area, page, access->way);
    if (!own || !remember(run, own, access))
        run->findings->starved = true;
}

void race_note(struct run *run, struct area *area, uintptr_t address, size_t bytes, enum way way)
{
    for (;;) {
        const size_t first = (address - area_start(area)) % PAGE_BYTES;
        const size_t piece = MIN(bytes, PAGE_BYTES - first);
        note_in_page(run, &(struct access){area, address, piece, way, first, first + piece - 1});
        if (piece == bytes)
            return;
        address += piece;
        bytes -= piece;
        if (!area_holds(area, address, 1))
            area = memory_host_area(&run->checker->memory, address);
        if (!area) {
            run->findings->starved = true;
            return;
        }
    }
}
