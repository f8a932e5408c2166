/* A mistake that the checker has seen, before it is put into words. */
#ifndef KILN_CHECK_HAZARD_H
#define KILN_CHECK_HAZARD_H

#include "lang/check/abi.h"
#include "src/check/history.h"
#include "src/check/shadow.h"

enum hazard_kind {
    HAZARD_NONE,
    /* After these the thread cannot go on. */
    HAZARD_BOUNDS,
    HAZARD_FREED,
    HAZARD_HOST,
    HAZARD_UNMAPPED,
    HAZARD_READ_ONLY,
    HAZARD_MISALIGNED,
    /* After these it does. */
    HAZARD_INPUT,
    HAZARD_PRIVATE,
    HAZARD_STREAMS,
    HAZARD_BLOCKS,
    HAZARD_THREADS,
    HAZARD_DIVISION,
    HAZARD_SHIFT,
    HAZARD_NESTED,
    HAZARD_MASK,
    /* These may follow from another thread's mistake, and are then left out. */
    HAZARD_UNWRITTEN,
    HAZARD_BARRIER,
    HAZARD_WARP_CALL,
    HAZARD_ABSENT,
    HAZARD_UNSHARED
};

/* The first three are an enum way. */
enum act {
    ACT_READ,
    ACT_WRITE,
    ACT_ATOMIC,
    ACT_SIGNAL, /* a volatile store that serves as an atomic */
    ACT_REACH,
    ACT_SKIP,
    ACT_DECLARE,
    ACT_SHUFFLE,
    ACT_SET,
    ACT_USE
};

/* Who did what. */
struct side {
    const struct deed *deed; /* null where a hazard has one side only */
    enum act act;
    struct stamp stamp;
};

struct hazard {
    enum hazard_kind kind;
    struct side before, now;
    uint64_t count;
    bool is_of_copy; /* what is unwritten has come from elsewhere */
    bool is_signal;  /* a block waits for another's volatile store, which no fence comes before */
    const struct area *area; /* null where it is in none */
    const char *cure;
    const char *variable; /* or null */
    int64_t index[CHECK_ROWS + 1];
    size_t index_count;
    char what[320];
};

#endif
