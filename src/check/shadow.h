/* What the checker remembers of each byte: whether it was written, and who touched it last.
 *
 * A page has a plane for each stream and way of access that has touched it. A plane has one stamp
 * for each cell, and its cells are as large as all its accesses allow: a whole page for a long
 * copy, four bytes for an array of floats. Only the worker uses any of this. */
#ifndef KILN_CHECK_SHADOW_H
#define KILN_CHECK_SHADOW_H

#include "base/text.h"
#include "src/backend.h"
#include "src/check/extent.h"
#include "src/check/slabs.h"
#include "src/regions.h"

#define PAGE_SHIFT 12
#define PAGE_BYTES ((size_t)1 << PAGE_SHIFT)

/* In what nothing has written yet: a NaN, or -1. */
#define POISON 0xff

/* Whether there are bytes, and all are POISON. */
bool is_poison(const void *start, size_t bytes);

enum way { WAY_READ, WAY_WRITE, WAY_ATOMIC };

/* Of each byte. */
enum mark {
    MARK_BLANK,
    MARK_WRITTEN,
    MARK_COPIED,  /* by a kernel, from a blank one */
    MARK_DOUBTFUL /* of a local: written with a number that has a doubt */
};

/* Added to the site of a volatile read, which does not race with atomics. */
#define SITE_POLLS (UINT32_C(1) << 31)

/* Added to that of a volatile store of the kernel's own. */
#define SITE_SIGNALS (UINT32_C(1) << 30)

/* Those, and the ones that come with a line: see lang/check/abi.h. */
#define SITE_FLAGS (~UINT32_C(0) << 26)

/* One access. Epochs count through all that the device runs: see run.h. */
#define MOST_EPOCH ((UINT64_C(1) << 48) - 1)
struct stamp {
    union {
        struct {
            uint64_t thread : 16, epoch : 48;
        };
        uint64_t both;
    };
    uint32_t block;
    uint32_t site; /* a line of the deed's table */
};

struct plane {
    struct plane *next;
    size_t slot; /* the stream's */
    enum way way;
    int shift;       /* a cell has 1 << shift bytes */
    uint64_t latest; /* no stamp's epoch is later */
    uint64_t quiet;  /* see race_quietness() */
    struct stamp *stamps;
    struct stamp *rivals; /* what another thread of the same block did in that phase; may be null */
};

enum area_kind { AREA_DEVICE, AREA_CONSTANT, AREA_SHARED, AREA_HOST, AREA_HEAP };

/* A range of memory. Its pages count from its start. */
struct area {
    struct allocation allocation;
    enum area_kind kind;
    uint64_t number; /* of an allocation, from 1 */
    /* Ops after this one must not touch it; UINT64_MAX until it is freed. */
    atomic_uint_least64_t last_serial;
    unsigned char *written; /* an enum mark for each byte; null if all count as written */
    struct plane **pages;   /* null once its memory is given back */
    struct slabs *slabs;
    struct regions pieces; /* see kiln_mark_buffer() */
    bool has_parts;        /* those, or CUDA's variables */
    uint64_t input_of;     /* the first epoch of a launch that has no way to write it */
};

static inline uintptr_t area_start(const struct area *area)
{
    return (uintptr_t)area->allocation.start;
}

static inline struct extent area_extent(const struct area *area)
{
    return (struct extent){area_start(area), area->allocation.bytes};
}

static inline bool area_holds(const struct area *area, uintptr_t address, size_t bytes)
{
    const size_t offset = address - area_start(area);
    return offset <= area->allocation.bytes && bytes <= area->allocation.bytes - offset;
}

static inline struct plane **area_page(const struct area *area, uintptr_t address)
{
    return &area->pages[(address - area_start(area)) >> PAGE_SHIFT];
}

/* Gives an area, whose place is set, its shadow. False if memory ran out. */
bool area_init(struct area *area, struct slabs *slabs, bool starts_written);
void area_free(struct area *area);

/* "offset 8 of allocation 2 (400 bytes)", or the like. */
struct area_words {
    char text[200];
};
struct area_words area_describe(const struct area *area, uintptr_t address);

/* Adds a plane to a page; null if memory ran out. */
struct plane *plane_add(const struct area *area, struct plane **page, size_t slot, enum way way);

/* Takes the plane that `link` points to out of its page. */
void plane_remove(const struct area *area, struct plane **link);

/* These are false if memory ran out, and then change nothing. */
bool plane_split(const struct area *area, struct plane *plane, int shift);
bool plane_add_rivals(const struct area *area, struct plane *plane);

#endif
