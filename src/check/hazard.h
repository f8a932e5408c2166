/* A mistake that the checker has seen, before it is put into words. */
#ifndef KILN_CHECK_HAZARD_H
#define KILN_CHECK_HAZARD_H

#include "src/check/history.h"
#include "src/check/shadow.h"

enum hazard_kind {
    HAZARD_NONE,
    /* After these the block cannot go on. */
    HAZARD_BOUNDS,
    HAZARD_INDEX,
    HAZARD_FREED,
    HAZARD_HOST,
    HAZARD_UNMAPPED,
    HAZARD_READ_ONLY,
    /* After these it does. */
    HAZARD_INPUT,
    HAZARD_UNWRITTEN,
    HAZARD_STREAMS,
    HAZARD_BLOCKS,
    HAZARD_THREADS,
    HAZARD_BARRIER,
    HAZARD_NESTED
};

/* Who touched memory, and how. */
struct side {
    const struct deed *deed; /* null where a hazard has one side only */
    enum way way;
    struct stamp stamp;
    const char *through; /* the argument, where that is the point */
};

struct hazard {
    enum hazard_kind kind;
    const struct area *area; /* null where it is in none */
    uintptr_t address;       /* or, of HAZARD_INDEX, the index */
    size_t bytes;
    const char *type; /* of HAZARD_INDEX: the array's */
    struct side before, now;
    bool is_in_one_loop; /* of HAZARD_THREADS: both sides are */
    uint64_t count;
};

#endif
