#include "src/check/copy.h"

#include "src/check/arena.h"
#include "src/check/extent.h"
#include "src/check/memory.h"
#include "src/check/place.h"
#include "src/check/race.h"
#include "src/check/report.h"
#include "src/check/shadow.h"

#include <string.h>

/* False if the memory cannot be touched. *marks are its bytes' in `written`, or null. */
static bool approach(struct run *run, const void *pointer, enum way way, unsigned char **marks)
{
    struct memory *memory = &run->checker->memory;
    const struct extent extent = {(uintptr_t)pointer, run->op->copy.bytes};
    struct area *area = NULL;
    enum hazard_kind kind = HAZARD_NONE;
    if (arena_covers(&memory->arena, extent.start)) {
        kind = place_find_buffer(run, extent.start, extent.bytes, &area);
    } else {
        if (!place_claim_host(run, extent) && way == WAY_WRITE)
            return false;
        kind = extent_is_mapped(extent) ? HAZARD_NONE : HAZARD_UNMAPPED;
        area = memory_host_area(memory, extent.start);
        run->findings->starved |= !area;
    }
    if (kind != HAZARD_NONE) {
        report_place(run, report_add(run, kind, NO_SIDE, report_side(run, (enum act)way)), NULL,
                     area, extent.start, extent.bytes);
        return false;
    }
    if (area)
        race_note(run, (struct access){area, NULL, extent.start, extent.bytes, way, false});
    *marks = area && area->written ? area->written + (extent.start - area_start(area)) : NULL;
    return true;
}

/* What nothing wrote may be copied, and then its copy is unwritten too. */
static void copy_bytes(struct run *run)
{
    void *dst = run->op->copy.dst;
    const void *src = run->op->copy.src;
    const size_t bytes = run->op->copy.bytes;
    unsigned char *from = NULL, *to = NULL;
    if ((src && src != run->op->payload && !approach(run, src, WAY_READ, &from)) ||
        !approach(run, dst, WAY_WRITE, &to))
        return;
    if (src)
        memcpy(dst, src, bytes);
    else
        memset(dst, 0, bytes);
    if (to && from)
        memcpy(to, from, bytes);
    else if (to)
        memset(to, MARK_WRITTEN, bytes);
}

void run_copy(struct run *run)
{
    run->view = &(struct view){0};
    copy_bytes(run);
    run->view = NULL;
    report_hazards(run);
}
