/* All memory that a checking device's ops touch: its own, and the host's.
 *
 * Functions take the lock themselves, which comes after the checker's. A `serial` is that of the
 * latest op to be queued, unless it says otherwise. */
#ifndef KILN_CHECK_MEMORY_H
#define KILN_CHECK_MEMORY_H

#include "src/check/extent.h"
#include "src/check/trap.h"
#include "src/regions.h"

/* A piece that only later ops are to see. */
struct marking {
    struct extent extent;
    uint64_t serial;
    STAILQ_ENTRY(marking) link;
};

struct memory {
    pthread_mutex_t lock;
    bool is_hosts; /* on `host`: kernels take any pointer, and the host may touch all */
    struct arena arena;
    struct slabs slabs; /* the worker's own, while an op runs */
    struct trap trap;
    struct area *constant;
    uint64_t allocations;
    size_t bytes_live;
    TAILQ_HEAD(, buffer) fresh;  /* not yet filled with POISON */
    STAILQ_HEAD(, buffer) freed; /* queued ops may still use them */
    STAILQ_HEAD(, marking) markings;
    struct regions pins;   /* registered host memory */
    struct regions chunks; /* the areas of host memory; the worker's own */
};

/* Call memory_destroy() even if this fails. */
kiln_status memory_init(struct memory *memory, bool is_hosts, size_t constant_bytes);
void memory_destroy(struct memory *memory);

/* `limit` is 0 for none. */
kiln_status memory_claim(struct memory *memory, size_t bytes, size_t limit, uint64_t serial,
                         struct allocation **out);
void memory_retire(struct memory *memory, struct allocation *allocation, uint64_t serial);

/* See kiln_mark_buffer(). */
kiln_status memory_mark(struct memory *memory, struct extent extent, uint64_t serial);

/* Takes all that the op with this serial may touch as written. */
void memory_forgive_all(struct memory *memory, uint64_t serial);

/* Gives back the freed memory that no op from `oldest` on may touch. */
void memory_collect(struct memory *memory, uint64_t oldest);

/* Lets the worker in, for the op with this serial; and shuts everybody out. */
void memory_open(struct memory *memory, uint64_t serial);
void memory_shut(struct memory *memory);

/* Adds a line on the allocations that are not freed, if there are any. */
void memory_list_leaks(struct memory *memory, struct text *out);

/* ---- The host's memory ---- */

kiln_status memory_pin(struct memory *memory, struct extent extent);
void memory_unpin(struct memory *memory, uintptr_t start);

/* Registered memory that shares a byte with the range, or none. */
struct extent memory_find_pin(struct memory *memory, uintptr_t start, size_t bytes);

/* The area round an address of the host's; null if memory ran out. */
struct area *memory_host_area(struct memory *memory, uintptr_t address);
void memory_forget_host(struct memory *memory);

#endif
