#include "src/check/place.h"

#include "src/check/arena.h"
#include "src/check/extent.h"
#include "src/check/loans.h"
#include "src/check/memory.h"
#include "src/check/run.h"
#include "src/check/shadow.h"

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

enum hazard_kind place_find_host(struct run *run, struct extent access, struct host_page *out)
{
    const size_t number = access.start >> PAGE_SHIFT;
    struct host_page *page = &run->host_pages[(number ^ number >> 6 ^ number >> 12) % HOST_PAGES];
    if (!extent_holds(page->extent, access.start, access.bytes)) {
        struct extent extent;
        const enum hazard_kind kind = admit(run, access, &extent);
        if (kind != HAZARD_NONE)
            return kind;
        extent.bytes = MIN(extent.bytes, PAGE_BYTES - extent.start % PAGE_BYTES);
        *page = (struct host_page){extent, memory_host_area(&run->checker->memory, access.start)};
        run->findings->starved |= !page->area;
    }
    *out = *page;
    return HAZARD_NONE;
}
