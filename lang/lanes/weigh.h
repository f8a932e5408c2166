/* What a loop over threads would cost in vectors and without, and what speaks against them. */
#ifndef KILN_LANG_LANES_WEIGH_H
#define KILN_LANG_LANES_WEIGH_H

#include "lang/flow/flow.h"
#include "lang/lanes/lanes.h"

struct weight {
    const char *obstacle; /* why it cannot be vectors at all, or null */
    struct place obstacle_place;

    /* Rough cycles for one vector's threads. Each loop counts as a few rounds. */
    double as_vectors, as_scalars;

    int64_t size;          /* of its code, in operations on one vector */
    int pressure, masks;   /* the most vectors that are live at once, and the most masks */
    bool is_plain;         /* it is straight arithmetic on streams, which any compiler vectorises */
    bool has_wide;         /* values of more than 16 bits in memory, or of 64 or floats at all */
    bool has_spaced_store; /* that fills only some of each vector */
    bool has_loop, has_gather, has_tile, has_parting_loop;
};

/* `notes` may be null. */
void weigh_lanes(const struct flow *flow, struct weight *out, lane_notes *notes);

/* Asks for the short loops of constant length to be unrolled, as far as `budget` operations go. */
void unroll_short_loops(const struct flow *flow, int64_t budget);

#endif
