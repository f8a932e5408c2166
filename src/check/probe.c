#include "src/check/probe.h"

#include "base/pages.h"
#include "src/check/block.h"
#include "src/check/extent.h"
#include "src/check/place.h"
#include "src/check/report.h"
#include "src/check/run.h"
#include "src/check/shadow.h"
#include "src/check/spin.h"

#include <stdlib.h>
#include <string.h>

#define GAP MIB /* round a view, so that an access that leaves one enters no other */

enum { WAS_READ = 1, WAS_WRITTEN = 2, SITE_SHIFT = 2 };

struct view {
    const struct pointer *pointer;
    char *mapping; /* which takes memory only where it is touched */
    size_t mapped_bytes;
    struct extent extent;
    uint32_t *marks; /* for each byte: how it was touched, and at which site */
};

struct probe {
    struct view views[LAYOUT_MAX_ARGUMENTS];
    size_t count;
    struct regions saved; /* pages that were written through no argument, as they were */
    uint64_t touches, trail;
};

static bool needs_rehearsal(const struct run *run)
{
    for (const struct pointer *p = run->pointers; p < run->pointers + run->pointer_count; p++) {
        if (!p->area && p->field->role == KILN_ROLE_IN)
            return true;
        for (const struct pointer *q = run->pointers; q < p; q++)
            if (p->extent.start == q->extent.start &&
                (p->field->role != KILN_ROLE_IN || q->field->role != KILN_ROLE_IN))
                return true;
    }
    return false;
}

static bool open_view(struct view *view, const struct pointer *pointer)
{
    const size_t room = roundup(pointer->extent.bytes, PAGE_BYTES) + 2 * GAP;
    const size_t bytes = room + pointer->extent.bytes * sizeof *view->marks;
    char *mapping = pages_map(bytes, MAP_NORESERVE);
    if (!mapping)
        return false;
    madvise(mapping, bytes, MADV_NOHUGEPAGE);
    const uintptr_t start = (uintptr_t)mapping + GAP + pointer->extent.start % PAGE_BYTES;
    *view = (struct view){
        pointer, mapping, bytes, {start, pointer->extent.bytes}, (void *)(mapping + room)};
    return true;
}

__attribute__((noreturn)) static void stop(struct run *run)
{
    longjmp(run->escape, 1);
}

__attribute__((noreturn)) static void suspect(struct run *run, const struct view *view,
                                              struct extent part, enum way way)
{
    struct hazard hazard =
        report_describe(run, HAZARD_INPUT, view->pointer->area,
                        view->pointer->extent.start + part.start, part.bytes, way);
    hazard.now.through = view->pointer->field->name;
    run->suspicion = (struct suspicion){hazard, run->probe->touches, run->probe->trail};
    stop(run);
}

/* `part` counts from the start of the view. */
static void compare_views(struct run *run, const struct view *view, struct extent part,
                          enum way way)
{
    const struct probe *probe = run->probe;
    const uint32_t clashes = way == WAY_READ ? WAS_WRITTEN : WAS_READ | WAS_WRITTEN;
    if (way != WAY_READ && view->pointer->field->role == KILN_ROLE_IN)
        suspect(run, view, part, way);
    for (const struct view *other = probe->views; other < probe->views + probe->count; other++) {
        if (other == view || other->pointer->extent.start != view->pointer->extent.start)
            continue;
        for (size_t at = part.start; at < part.start + part.bytes; at++) {
            if (other->marks[at] & clashes)
                stop(run); /* the views no longer show what the real run will see */
        }
    }
}

static void touch_view(struct run *run, const struct view *view, struct extent part, int how)
{
    const char *real = (const char *)view->pointer->extent.start;
    const bool writes = how != KILN_TOUCH_READ_;
    if (!view->pointer->area) {
        if (writes && how != KILN_TOUCH_WRITE_)
            stop(run); /* it may be waiting for the host */
        place_find(run, (uintptr_t)real + part.start, part.bytes, false, &(struct place){0});
    }
    compare_views(run, view, part, writes ? WAY_WRITE : WAY_READ);
    for (size_t at = part.start; at < part.start + part.bytes; at++) {
        if (view->marks[at] & WAS_WRITTEN)
            continue;
        ((char *)view->extent.start)[at] = real[at];
        view->marks[at] = run->stamp.site << SITE_SHIFT | (writes ? WAS_WRITTEN : WAS_READ);
    }
}

static void save_pages(struct run *run, uintptr_t address, size_t bytes)
{
    struct regions *saved = &run->probe->saved;
    for (uintptr_t page = address - address % PAGE_BYTES; page < address + bytes;
         page += PAGE_BYTES) {
        if (regions_find(saved, page, 1))
            continue;
        struct allocation *kept = malloc(sizeof *kept + PAGE_BYTES);
        if (!kept || regions_add(saved, (struct region){page, PAGE_BYTES, kept}) != KILN_OK) {
            free(kept);
            run->findings->starved = true;
            stop(run);
        }
        kept->start = memcpy(kept + 1, (const void *)page, PAGE_BYTES);
    }
}

static void restore_pages(struct regions *saved)
{
    for (struct region *page; (page = regions_any(saved));) {
        memcpy((void *)page->start, page->allocation->start, PAGE_BYTES);
        free(page->allocation);
        regions_remove(saved, page);
    }
}

static void touch(struct kiln_hooks_ *hooks, uintptr_t address, size_t bytes, int how,
                  uintptr_t site)
{
    struct run *run = run_of(hooks);
    struct probe *probe = run->probe;
    const bool writes = how != KILN_TOUCH_READ_;
    if (spin_is_seen(&run->spin, address))
        stop(run); /* what it waits for does not come in a rehearsal */
    probe->touches++;
    probe->trail = trail_extend(probe->trail, site);
    run->stamp.site = run_site(run, site);
    for (const struct view *view = probe->views; view < probe->views + probe->count; view++) {
        if (address - (uintptr_t)view->mapping >= view->mapped_bytes)
            continue;
        if (bytes > 0 && !extent_holds(view->extent, address, bytes))
            stop(run);
        touch_view(run, view, (struct extent){address - view->extent.start, bytes}, how);
        return;
    }
    struct place place = {0};
    if (bytes > 0 && place_find(run, address, bytes, writes, &place) != HAZARD_NONE)
        stop(run);
    const struct area *area = place.area;
    if (area && writes && area->kind == AREA_HOST)
        stop(run); /* the host would see it */
    if (area && writes && area->kind == AREA_DEVICE)
        save_pages(run, address, bytes);
}

static void note(struct kiln_hooks_ *hooks, int what, int64_t value, uintptr_t site)
{
    (void)hooks, (void)what, (void)value, (void)site;
}

static void stray(struct kiln_hooks_ *hooks, const char *type, int64_t index, uintptr_t site)
{
    (void)type, (void)index, (void)site;
    stop(run_of(hooks));
}

static void rehearse(struct run *run, struct probe *probe)
{
    const struct extent real = run->arguments;
    _Alignas(LAYOUT_MAX_ALIGNMENT) unsigned char arguments[LAYOUT_MAX_ARGUMENT_BYTES];
    memcpy(arguments, (const void *)real.start, real.bytes);
    for (const struct view *view = probe->views; view < probe->views + probe->count; view++) {
        const struct pointer *pointer = view->pointer;
        const uintptr_t address = view->extent.start + (pointer->address - pointer->extent.start);
        memcpy(arguments + pointer->field->offset, &address, sizeof address);
    }
    run->hooks = (struct kiln_hooks_){touch, note, stray, .silent = 1};
    run->arguments.start = (uintptr_t)arguments;
    run->probe = probe;
    for (int64_t block = 0; block < run->grid.kiln_count && block_run(run, block); block++)
        continue;
    run->probe = NULL;
    run->spin = (struct spin){0};
    run->arguments = real;
    restore_pages(&probe->saved);
}

void probe_arguments(struct run *run)
{
    if (!needs_rehearsal(run))
        return;
    struct probe probe = {0};
    while (probe.count < run->pointer_count &&
           open_view(&probe.views[probe.count], &run->pointers[probe.count]))
        probe.count++;
    if (probe.count == run->pointer_count)
        rehearse(run, &probe);
    else
        run->findings->starved = true;
    for (size_t i = 0; i < probe.count; i++)
        pages_unmap(probe.views[i].mapping, probe.views[i].mapped_bytes);
}
