#include "src/check/arena.h"

#include "base/common.h"
#include "base/pages.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define UNIT_BYTES (4 * MIB)
#define MOST_UNITS ((size_t)1 << 18) /* a terabyte, which is halved until the system grants it */

/* Buffers start at different places in their units, so that no round stride leads from one to the
 * next. This is a prime number of pages. */
#define STAGGER_BYTES (37 * PAGE_BYTES)

/* Core dumps would write out all the gaps, and huge pages would fill them. */
static char *map(char *at, size_t bytes, bool shut)
{
    char *start = mmap(at, bytes, shut ? PROT_NONE : PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0), -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    madvise(start, bytes, MADV_DONTDUMP);
    madvise(start, bytes, MADV_NOHUGEPAGE);
    return start;
}

kiln_status arena_init(struct arena *arena)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit); /* under ulimit -v, the shadow needs more than the arena */
    *arena = (struct arena){.units = MAX(1, MIN(MOST_UNITS, limit.rlim_cur / 4 / UNIT_BYTES))};
    while (!(arena->start = map(NULL, arena->units * UNIT_BYTES, false)))
        if ((arena->units /= 2) == 0)
            return FAIL(KILN_ERR_NO_MEMORY, "check=on cannot reserve addresses: %m");
    arena->buffers = (struct buffer *)map(NULL, arena->units * sizeof *arena->buffers, false);
    arena->owners = calloc(arena->units, sizeof *arena->owners);
    return arena->buffers && arena->owners ? KILN_OK : FAIL_NO_MEMORY();
}

void arena_destroy(struct arena *arena)
{
    pages_unmap(arena->start, arena->units * UNIT_BYTES);
    pages_unmap(arena->buffers, arena->units * sizeof *arena->buffers);
    free(arena->owners);
}

void arena_set_shut(struct arena *arena, bool shut)
{
    if (shut != arena->is_shut)
        mprotect(arena->start, arena->units * UNIT_BYTES,
                 shut ? PROT_NONE : PROT_READ | PROT_WRITE);
    arena->is_shut = shut;
}

/* The index may be stale, and now be that of a shorter buffer. */
static struct buffer *owner_of(const struct arena *arena, size_t unit)
{
    const unsigned owner = arena->owners[unit];
    struct buffer *buffer = owner ? &arena->buffers[owner - 1] : NULL;
    return buffer && unit - buffer->first_unit < buffer->units ? buffer : NULL;
}

/* The first of `units` in a row that hold no memory, going round from the last claim. */
static size_t find_room(const struct arena *arena, size_t units)
{
    for (size_t step = 0, found = 0; step < arena->units + units; step++) {
        const size_t unit = (arena->next_unit + step) % arena->units;
        const struct buffer *owner = owner_of(arena, unit);
        found = owner && owner->holds_memory ? 0 : unit == 0 ? 1 : found + 1;
        if (found == units)
            return unit + 1 - units;
    }
    return SIZE_MAX;
}

kiln_status arena_claim(struct arena *arena, size_t bytes, struct buffer **out)
{
    const size_t units = bytes / (UNIT_BYTES / 2) + 1 + (bytes >= UNIT_BYTES / 8);
    const size_t first = units <= arena->units ? find_room(arena, units) : SIZE_MAX;
    if (first == SIZE_MAX)
        return FAIL(KILN_ERR_NO_MEMORY,
                    "cannot allocate %zu bytes: check=on has %zu MiB of addresses, and each "
                    "allocation takes twice its size and at least %zu MiB",
                    bytes, arena->units * UNIT_BYTES / MIB, UNIT_BYTES / MIB);
    const size_t offset = (units * UNIT_BYTES - bytes) / 2 / PAGE_BYTES * PAGE_BYTES -
                          first * STAGGER_BYTES % (UNIT_BYTES / 8);
    *out = &arena->buffers[first];
    arena->buffers[first] =
        (struct buffer){.area = {.allocation = {arena->start + first * UNIT_BYTES + offset, bytes}},
                        .first_unit = first,
                        .units = units,
                        .holds_memory = true};
    for (size_t unit = first; unit < first + units; unit++)
        arena->owners[unit] = (unsigned)first + 1;
    arena->next_unit = first + units;
    return KILN_OK;
}

/* A fresh mapping frees the page tables too, which each opening and shutting would go through. */
void arena_give_back(struct arena *arena, struct buffer *buffer)
{
    area_free(&buffer->area);
    map(arena->start + buffer->first_unit * UNIT_BYTES, buffer->units * UNIT_BYTES, arena->is_shut);
    buffer->holds_memory = false;
}

struct extent arena_extent(const struct arena *arena)
{
    return (struct extent){(uintptr_t)arena->start, arena->units * UNIT_BYTES};
}

bool arena_covers(const struct arena *arena, uintptr_t address)
{
    return extent_holds(arena_extent(arena), address, 1);
}

struct buffer *arena_find(const struct arena *arena, uintptr_t address)
{
    return arena_covers(arena, address)
               ? owner_of(arena, (address - (uintptr_t)arena->start) / UNIT_BYTES)
               : NULL;
}

struct buffer *arena_next(const struct arena *arena, const struct buffer *previous)
{
    for (size_t unit = previous ? previous->first_unit + previous->units : 0; unit < arena->units;
         unit++) {
        struct buffer *buffer = owner_of(arena, unit);
        if (buffer && buffer->holds_memory)
            return buffer;
    }
    return NULL;
}
