#include "src/check/memory.h"

#include "base/common.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHUNK_BYTES (256 * KIB)
#define LEAKS_LISTED 16

static kiln_status claim_area(struct memory *memory, enum area_kind kind, size_t bytes,
                              struct buffer **out)
{
    TRY(arena_claim(&memory->arena, bytes, out));
    (*out)->area.kind = kind;
    if (area_init(&(*out)->area, &memory->slabs, kind == AREA_CONSTANT || memory->is_hosts))
        return KILN_OK;
    arena_give_back(&memory->arena, *out);
    return FAIL(KILN_ERR_NO_MEMORY, "cannot allocate %zu bytes: out of memory", bytes);
}

kiln_status memory_init(struct memory *memory, bool is_hosts, size_t constant_bytes)
{
    *memory = (struct memory){.lock = PTHREAD_MUTEX_INITIALIZER, .is_hosts = is_hosts};
    TAILQ_INIT(&memory->fresh);
    STAILQ_INIT(&memory->freed);
    STAILQ_INIT(&memory->markings);
    TRY(arena_init(&memory->arena));
    struct buffer *constant = NULL;
    TRY(claim_area(memory, AREA_CONSTANT, constant_bytes, &constant));
    memory->constant = &constant->area;
    if (!is_hosts)
        trap_set(&memory->trap, &memory->arena);
    memory_shut(memory);
    return KILN_OK;
}

static void mark_piece(struct area *area, struct extent extent)
{
    for (struct region *old; (old = regions_find(&area->pieces, extent.start, extent.bytes));)
        regions_remove(&area->pieces, old);
    area->has_parts = true;
    regions_add(&area->pieces, (struct region){extent.start, extent.bytes, NULL});
    if (area->written)
        memset(area->written + (extent.start - area_start(area)), MARK_BLANK, extent.bytes);
}

/* Those from before the op with this serial. Their memory may have gone meanwhile. */
static void apply_markings(struct memory *memory, uint64_t serial)
{
    for (struct marking *marking;
         (marking = STAILQ_FIRST(&memory->markings)) && marking->serial < serial;) {
        struct buffer *buffer = arena_find(&memory->arena, marking->extent.start);
        STAILQ_REMOVE_HEAD(&memory->markings, link);
        if (buffer && buffer->holds_memory && buffer->first_serial <= marking->serial + 1 &&
            area_holds(&buffer->area, marking->extent.start, marking->extent.bytes))
            mark_piece(&buffer->area, marking->extent);
        free(marking);
    }
}

void memory_destroy(struct memory *memory)
{
    apply_markings(memory, UINT64_MAX);
    trap_clear(&memory->trap);
    memory_forget_host(memory);
    if (memory->constant)
        area_free(memory->constant);
    slabs_free(&memory->slabs);
    arena_destroy(&memory->arena);
    pthread_mutex_destroy(&memory->lock);
}

/* The arena promises nothing, so the system would end the process only as the buffer is filled. */
static kiln_status check_room(const struct memory *memory, size_t bytes, size_t limit)
{
    const size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
    const size_t most = limit > 0 ? MIN(limit, machine) : machine;
    if (bytes <= most && memory->bytes_live <= most - bytes)
        return KILN_OK;
    return FAIL(KILN_ERR_NO_MEMORY, "cannot allocate %zu bytes: %zu are in use, and %s %zu", bytes,
                memory->bytes_live, most == limit ? "memory_limit is" : "the machine has", most);
}

kiln_status memory_claim(struct memory *memory, size_t bytes, size_t limit, uint64_t serial,
                         struct allocation **out)
{
    struct buffer *buffer = NULL;
    pthread_mutex_lock(&memory->lock);
    kiln_status status = check_room(memory, bytes, limit);
    if (status == KILN_OK)
        status = claim_area(memory, AREA_DEVICE, bytes, &buffer);
    if (status == KILN_OK) {
        buffer->area.number = ++memory->allocations;
        buffer->first_serial = serial + 1;
        memory->bytes_live += bytes;
        buffer->is_fresh = !memory->is_hosts;
        if (buffer->is_fresh)
            TAILQ_INSERT_TAIL(&memory->fresh, buffer, fresh_link);
        *out = &buffer->area.allocation;
    }
    pthread_mutex_unlock(&memory->lock);
    return status;
}

void memory_retire(struct memory *memory, struct allocation *allocation, uint64_t serial)
{
    struct buffer *buffer = CONTAINER_OF(allocation, struct buffer, area.allocation);
    pthread_mutex_lock(&memory->lock);
    buffer->area.last_serial = serial;
    memory->bytes_live -= allocation->bytes;
    STAILQ_INSERT_TAIL(&memory->freed, buffer, freed_link);
    pthread_mutex_unlock(&memory->lock);
}

kiln_status memory_mark(struct memory *memory, struct extent extent, uint64_t serial)
{
    struct marking *marking = malloc(sizeof *marking);
    if (!marking)
        return FAIL_NO_MEMORY();
    *marking = (struct marking){.extent = extent, .serial = serial};
    pthread_mutex_lock(&memory->lock);
    STAILQ_INSERT_TAIL(&memory->markings, marking, link);
    pthread_mutex_unlock(&memory->lock);
    return KILN_OK;
}

void memory_forgive_all(struct memory *memory, uint64_t serial)
{
    pthread_mutex_lock(&memory->lock);
    for (const struct buffer *buffer = NULL; (buffer = arena_next(&memory->arena, buffer));)
        if (buffer->area.written && buffer->first_serial <= serial)
            memset(buffer->area.written, MARK_WRITTEN, buffer->area.allocation.bytes);
    pthread_mutex_unlock(&memory->lock);
}

void memory_collect(struct memory *memory, uint64_t oldest)
{
    pthread_mutex_lock(&memory->lock);
    for (struct buffer *buffer;
         (buffer = STAILQ_FIRST(&memory->freed)) && buffer->area.last_serial < oldest;) {
        STAILQ_REMOVE_HEAD(&memory->freed, freed_link);
        if (buffer->is_fresh)
            TAILQ_REMOVE(&memory->fresh, buffer, fresh_link);
        arena_give_back(&memory->arena, buffer);
    }
    pthread_mutex_unlock(&memory->lock);
}

void memory_open(struct memory *memory, uint64_t serial)
{
    pthread_mutex_lock(&memory->lock);
    arena_set_shut(&memory->arena, false);
    apply_markings(memory, serial);
    for (struct buffer *buffer;
         (buffer = TAILQ_FIRST(&memory->fresh)) && buffer->first_serial <= serial;) {
        TAILQ_REMOVE(&memory->fresh, buffer, fresh_link);
        buffer->is_fresh = false;
        memset(buffer->area.allocation.start, POISON, buffer->area.allocation.bytes);
    }
    pthread_mutex_unlock(&memory->lock);
}

void memory_shut(struct memory *memory)
{
    pthread_mutex_lock(&memory->lock);
    arena_set_shut(&memory->arena, !memory->is_hosts);
    pthread_mutex_unlock(&memory->lock);
}

void memory_list_leaks(struct memory *memory, struct text *out)
{
    struct text list = {0};
    size_t count = 0;
    pthread_mutex_lock(&memory->lock);
    for (const struct buffer *buffer = NULL; (buffer = arena_next(&memory->arena, buffer));) {
        const struct area *area = &buffer->area;
        if (area->kind == AREA_DEVICE && area->last_serial == UINT64_MAX && count++ < LEAKS_LISTED)
            text_format(&list, "\n  allocation %" PRIu64 " (%zu bytes) at %p", area->number,
                        area->allocation.bytes, area->allocation.start);
    }
    if (count > 0)
        text_format(out, "leak: %zu allocation%s of %zu bytes %s never freed:%s", count,
                    count == 1 ? "" : "s", memory->bytes_live, count == 1 ? "was" : "in all were",
                    text_string(&list));
    if (count > LEAKS_LISTED)
        text_format(out, "\n  and %zu more", count - LEAKS_LISTED);
    pthread_mutex_unlock(&memory->lock);
    text_free(&list);
}

/* ---- The host's memory ---- */

kiln_status memory_pin(struct memory *memory, struct extent extent)
{
    pthread_mutex_lock(&memory->lock);
    const kiln_status status =
        regions_add(&memory->pins, (struct region){extent.start, extent.bytes, NULL});
    pthread_mutex_unlock(&memory->lock);
    return status;
}

void memory_unpin(struct memory *memory, uintptr_t start)
{
    pthread_mutex_lock(&memory->lock);
    struct region *pin = regions_find(&memory->pins, start, 1);
    if (pin)
        regions_remove(&memory->pins, pin);
    pthread_mutex_unlock(&memory->lock);
}

struct extent memory_find_pin(struct memory *memory, uintptr_t start, size_t bytes)
{
    pthread_mutex_lock(&memory->lock);
    const struct region *pin = regions_find(&memory->pins, start, bytes);
    const struct extent extent = pin ? (struct extent){pin->start, pin->bytes} : (struct extent){0};
    pthread_mutex_unlock(&memory->lock);
    return extent;
}

struct area *memory_host_area(struct memory *memory, uintptr_t address)
{
    const struct region *found = regions_find(&memory->chunks, address, 1);
    if (found)
        return CONTAINER_OF(found->allocation, struct area, allocation);
    const uintptr_t start = address - address % CHUNK_BYTES;
    struct area *area = malloc(sizeof *area);
    if (!area)
        return NULL;
    *area = (struct area){.allocation = {(void *)start, CHUNK_BYTES}, .kind = AREA_HOST};
    if (area_init(area, &memory->slabs, true) &&
        regions_add(&memory->chunks, (struct region){start, CHUNK_BYTES, &area->allocation}) ==
            KILN_OK)
        return area;
    area_free(area);
    free(area);
    return NULL;
}

void memory_forget_host(struct memory *memory)
{
    for (struct region *chunk; (chunk = regions_any(&memory->chunks));) {
        struct area *area = CONTAINER_OF(chunk->allocation, struct area, allocation);
        regions_remove(&memory->chunks, chunk);
        area_free(area);
        free(area);
    }
}
