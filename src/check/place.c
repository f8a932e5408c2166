#include "src/check/place.h"

#include "src/check/arena.h"
#include "src/check/extent.h"
#include "src/check/loans.h"
#include "src/check/memory.h"
#include "src/check/run.h"
#include "src/check/shadow.h"

#define SHARED_REACH (32 * KIB) /* half the alignment of shared variables */

enum hazard_kind place_find_buffer(const struct run *run, uintptr_t address, size_t bytes,
                                   struct area **area)
{
    struct buffer *buffer = arena_find(&run->checker->memory.arena, address);
    *area = buffer ? &buffer->area : NULL;
    if (!buffer)
        return HAZARD_BOUNDS;
    if (atomic_load_explicit(&buffer->area.last_serial, memory_order_relaxed) < run->op->serial)
        return HAZARD_FREED;
    return area_holds(*area, address, bytes) ? HAZARD_NONE : HAZARD_BOUNDS;
}

bool place_claim_host(struct run *run, struct extent extent)
{
    pthread_mutex_lock(&run->checker->lock);
    run->checker->is_polled |= run->checker->is_unasked && run->op->kind == OP_LAUNCH;
    const bool is_ours = loans_lift(&run->checker->loans, extent, run->findings);
    pthread_mutex_unlock(&run->checker->lock);
    return is_ours;
}

static struct area *find_shared(const struct run *run, uintptr_t address, size_t reach)
{
    for (struct area *area = run->shared; area < run->shared + run->deed->code->shared_count;
         area++)
        if (address + reach - area_start(area) < area->allocation.bytes + 2 * reach)
            return area;
    return NULL;
}

/* The part of the host's memory, from the access to the end of its page, that the kernel may touch.
 */
static enum hazard_kind admit(struct run *run, struct extent access, struct extent *out)
{
    struct memory *memory = &run->checker->memory;
    const struct extent pin =
        memory->is_hosts ? (struct extent){0, SIZE_MAX} : memory_find_pin(memory, access.start, 1);
    if (!extent_holds(pin, access.start, access.bytes))
        return HAZARD_HOST;
    const uintptr_t start = MAX(pin.start, access.start - access.start % PAGE_BYTES);
    const uintptr_t end =
        MIN(pin.start + pin.bytes, roundup(access.start + access.bytes, PAGE_BYTES));
    *out = (struct extent){start, end - start};
    if (!extent_is_mapped(*out))
        return HAZARD_UNMAPPED;
    place_claim_host(run, *out);
    return HAZARD_NONE;
}

static enum hazard_kind find_host(struct run *run, uintptr_t address, size_t bytes,
                                  struct place *place)
{
    const size_t number = address >> PAGE_SHIFT;
    struct place *page = &run->host_pages[(number ^ number >> 6 ^ number >> 12) % HOST_PAGES];
    if (!extent_holds(page->extent, address, bytes)) {
        struct extent extent;
        const enum hazard_kind kind = admit(run, (struct extent){address, bytes}, &extent);
        if (kind == HAZARD_HOST && (place->area = find_shared(run, address, SHARED_REACH)))
            return HAZARD_BOUNDS;
        if (kind != HAZARD_NONE)
            return kind;
        extent.bytes = MIN(extent.bytes, PAGE_BYTES - extent.start % PAGE_BYTES);
        *page = (struct place){extent, memory_host_area(&run->checker->memory, address)};
        run->findings->starved |= !page->area;
    }
    *place = *page;
    return HAZARD_NONE;
}

enum hazard_kind place_find(struct run *run, uintptr_t address, size_t bytes, bool writes,
                            struct place *place)
{
    const struct extent plain[] = {run->stack,
                                   run->deed->code->statics,
                                   run->params,
                                   run->arguments,
                                   {(uintptr_t)&run->grid, sizeof run->grid}};
    *place = (struct place){0};
    if (arena_covers(&run->checker->memory.arena, address)) {
        const enum hazard_kind kind = place_find_buffer(run, address, bytes, &place->area);
        if (kind != HAZARD_NONE)
            return kind;
        place->extent = area_extent(place->area);
        return writes && place->area->kind == AREA_CONSTANT ? HAZARD_READ_ONLY : HAZARD_NONE;
    }
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        if (extent_holds(plain[i], address, bytes)) {
            place->extent = plain[i];
            return writes && i > 0 ? HAZARD_READ_ONLY : HAZARD_NONE;
        }
    }
    for (const struct kiln_room_ *room = run->rooms; room != run->rooms_end; room++) {
        place->extent = (struct extent){(uintptr_t)room->kiln_start, (size_t)room->kiln_bytes};
        if (extent_holds(place->extent, address, bytes))
            return HAZARD_NONE;
    }
    place->area = find_shared(run, address, 0);
    if (!place->area)
        return find_host(run, address, bytes, place);
    place->extent = area_extent(place->area);
    return area_holds(place->area, address, bytes) ? HAZARD_NONE : HAZARD_BOUNDS;
}
