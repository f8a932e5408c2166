#include "src/check/shortcut.h"

#include "src/check/block.h"
#include "src/check/extent.h"
#include "src/check/race.h"
#include "src/check/run.h"
#include "src/check/shadow.h"
#include "src/check/spin.h"
#include "src/check/watch.h"

#include <string.h>

#define INLINE __attribute__((always_inline)) static inline
#define ALL_WRITTEN UINT64_C(0x0101010101010101)

_Static_assert((int)KILN_TOUCH_READ_ == WAY_READ && (int)KILN_TOUCH_WRITE_ == WAY_WRITE,
               "a hook's `how` indexes the table of ways");

/* Whether all that a plane has seen of the bytes at `at` comes before the present access. */
INLINE bool comes_before(const struct run *run, const struct plane *plane, size_t at, int shift)
{
    const uint64_t unordered = run->records[plane->slot].unordered;
    if (plane->latest < unordered)
        return true;
    if (plane->shift < shift)
        return false;
    const size_t cell = at >> plane->shift;
    const struct stamp *stamp = &plane->stamps[cell];
    if (stamp->epoch < run->block_epoch || plane->slot != run->slot)
        return stamp->epoch < unordered;
    return stamp->epoch < run->phase_epoch ||
           (stamp->thread == run->stamp.thread && stamp->thread != EVERY_THREAD &&
            (!plane->rivals || plane->rivals[cell].epoch < run->phase_epoch));
}

/* The plane that takes the access's stamp in one cell. Null if there is none, or if it may race. */
INLINE struct plane *find_plane(const struct run *run, const struct area *area, size_t offset,
                                int shift, enum way way)
{
    struct plane *own = NULL;
    for (struct plane *plane = area->pages[offset >> PAGE_SHIFT]; plane; plane = plane->next) {
        if (plane->way == way && plane->slot == run->slot)
            own = plane;
        if (ways_conflict(plane->way, way) && !comes_before(run, plane, offset % PAGE_BYTES, shift))
            return NULL;
    }
    return own && own->shift == shift ? own : NULL;
}

INLINE bool is_plain_to_read(const struct run *run, const struct area *area, size_t offset,
                             size_t bytes)
{
    const uint64_t all = ALL_WRITTEN;
    if (area->written && memcmp(area->written + offset, &all, bytes) != 0)
        return false;
    uintptr_t value = 0;
    if (bytes != sizeof value)
        return true;
    memcpy(&value, (const char *)area->allocation.start + offset, sizeof value);
    return !extent_holds(run->arena, value, 1);
}

INLINE bool pass(struct run *run, uintptr_t address, int shift, enum way way, uintptr_t site)
{
    const size_t bytes = (size_t)1 << shift;
    const struct place *sight = run_sight(run, site, way != WAY_READ);
    const struct area *area = sight->area;
    if (!extent_holds(sight->extent, address, bytes))
        return false;
    if (!area)
        return true;
    const size_t offset = address - area_start(area);
    if (offset % bytes != 0 || run->blank_read ||
        (way != WAY_WRITE && !is_plain_to_read(run, area, offset, bytes)) ||
        (way != WAY_READ && area->input_of == run->first_epoch))
        return false;
    struct plane *plane = find_plane(run, area, offset, shift, way);
    struct stamp now = run->stamp;
    now.site = run_site(run, site);
    if (!plane || !race_stamp(run, area, plane, offset % PAGE_BYTES >> shift, now))
        return false;
    if (way == WAY_READ)
        run_note_read(run, address, now.site);
    else if (way == WAY_WRITE && area->written)
        memset(area->written + offset, 1, bytes);
    return true;
}

/* In a launch with no fence, an atomic sum within a loop has no further meaning. */
INLINE bool is_plain_sum(struct run *run, int how, uintptr_t site)
{
    const struct area *area = run_sight(run, site, true)->area;
    return how == (area && area->kind == AREA_SHARED ? KILN_TOUCH_ADD_ + KILN_TOUCH_OF_BLOCK_
                                                     : KILN_TOUCH_ADD_) &&
           run->depth > 0 && run->fence_epoch == 0 && run->handover_count == 0;
}

/* A function for each size and way, in which these are constants. */
#define SHORTCUT(name, shift, way)                                                                 \
    __attribute__((noinline)) static void name(struct kiln_hooks_ *hooks, uintptr_t address,       \
                                               size_t bytes, int how, uintptr_t site)              \
    {                                                                                              \
        if (((way) == WAY_ATOMIC && !is_plain_sum(run_of(hooks), how, site)) ||                    \
            !pass(run_of(hooks), address, shift, way, site))                                       \
            watch_touch(hooks, address, bytes, how, site);                                         \
    }
SHORTCUT(read_1, 0, WAY_READ)
SHORTCUT(read_2, 1, WAY_READ)
SHORTCUT(read_4, 2, WAY_READ)
SHORTCUT(read_8, 3, WAY_READ)
SHORTCUT(write_1, 0, WAY_WRITE)
SHORTCUT(write_2, 1, WAY_WRITE)
SHORTCUT(write_4, 2, WAY_WRITE)
SHORTCUT(write_8, 3, WAY_WRITE)
SHORTCUT(update_4, 2, WAY_ATOMIC)
SHORTCUT(update_8, 3, WAY_ATOMIC)

/* Whether a read would add nothing: this launch has read the same bytes of an input, or two threads
 * have read them in shared memory since the last barrier. A write would race with those already. */
INLINE bool is_repeat(struct run *run, uintptr_t address, size_t bytes, uintptr_t site)
{
    const struct place *sight = run_sight(run, site, false);
    const struct area *area = sight->area;
    if (address - sight->extent.start >= sight->extent.bytes || !area)
        return false;
    const size_t offset = address - area_start(area);
    const struct plane *plane = area->pages[offset >> PAGE_SHIFT];
    if (!plane || plane->way != WAY_READ || (size_t)1 << plane->shift != bytes ||
        (offset & (bytes - 1)) != 0)
        return false;
    const size_t cell = offset % PAGE_BYTES >> plane->shift;
    if (area->input_of == run->first_epoch)
        return plane->stamps[cell].epoch >= run->first_epoch && plane->slot == run->slot;
    if (area->kind != AREA_SHARED || !plane->rivals || plane->rivals[cell].epoch < run->phase_epoch)
        return false;
    run_note_read(run, address, run_site(run, site));
    return true;
}

void shortcut_touch(struct kiln_hooks_ *hooks, uintptr_t address, size_t bytes, int how,
                    uintptr_t site)
{
    static touch_hook *const shortcuts[][3] = {[1] = {read_1, write_1},
                                               [2] = {read_2, write_2},
                                               [4] = {read_4, write_4, update_4},
                                               [8] = {read_8, write_8, update_8}};
    if (spin_is_seen(&run_of(hooks)->spin, address))
        block_yield(run_of(hooks));
    if (how == KILN_TOUCH_READ_ && is_repeat(run_of(hooks), address, bytes, site))
        return;
    touch_hook *shortcut = bytes <= 8 ? shortcuts[bytes][MIN(how, WAY_ATOMIC)] : NULL;
    (shortcut ? shortcut : watch_touch)(hooks, address, bytes, how, site);
}
