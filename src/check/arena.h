/* The addresses of a checking device's memory: one vast range, which the host can be shut out of.
 *
 * Allocations lie megabytes apart, so that a stray access hits none, and a freed one's addresses
 * are not used again until all others have been. Finding needs no lock; the rest needs the same. */
#ifndef KILN_CHECK_ARENA_H
#define KILN_CHECK_ARENA_H

#include "src/check/shadow.h"

/* It stays readable after it is freed, until its addresses are used again. */
struct buffer {
    struct area area;
    size_t first_unit, units;
    uint64_t first_serial; /* of the ops that may touch it */
    bool holds_memory, is_fresh;
    TAILQ_ENTRY(buffer) fresh_link;
    STAILQ_ENTRY(buffer) freed_link;
};

struct arena {
    char *start;
    size_t units, next_unit;
    struct buffer *buffers; /* each at the index of its first unit */
    atomic_uint *owners;    /* for each unit, that index plus 1; or 0 */
    bool is_shut;
};

/* Call arena_destroy() even if this fails. */
kiln_status arena_init(struct arena *arena);
void arena_destroy(struct arena *arena);

/* While it is shut, any access faults. */
void arena_set_shut(struct arena *arena, bool shut);

/* Sets the buffer's place, and zeroes the rest of it. */
kiln_status arena_claim(struct arena *arena, size_t bytes, struct buffer **out);
void arena_give_back(struct arena *arena, struct buffer *buffer);

struct extent arena_extent(const struct arena *arena);
bool arena_covers(const struct arena *arena, uintptr_t address);

/* The buffer that lies at or near an address, or null. */
struct buffer *arena_find(const struct arena *arena, uintptr_t address);

/* The buffer after `previous`, or the first, that holds memory; null after the last. */
struct buffer *arena_next(const struct arena *arena, const struct buffer *previous);

#endif
