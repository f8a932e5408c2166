/* Chooses the loops over threads that run as vector lanes, and readies them for that.
 *
 * A *gang* is the threads that run together: those of one to four vectors. The emitter writes the
 * vectors out, for any width up to WIDEST_VECTOR. */
#ifndef KILN_LANG_LANES_LANES_H
#define KILN_LANG_LANES_LANES_H

#include "lang/lower/lowering.h"

#define WIDEST_VECTOR 16 /* in lanes of 32 bits */

struct gang {
    int vectors;
    bool has_whole; /* there may be enough threads to fill a gang */
    bool has_rest;  /* some may be left over, which run one vector at a time, under a mask */
    bool unrolls; /* the gangs are few and short, and arrays by thread may then stay in registers */
};

/* What becomes of a line of the source. */
enum lane_fate {
    FATE_VECTORS,
    FATE_SCALAR,
    FATE_UNIFORM,
    FATE_CONTIGUOUS,
    FATE_STRIDED,
    FATE_GATHERED,
    FATE_BY_LANE,
    FATE_MASKED
};

struct lane_note {
    struct place place;
    enum lane_fate fate;
    const char *text;
};

typedef LIST_OF(struct lane_note) lane_notes;

/* Sets the `gang` of such loops in the kernels. `notes` may be null. */
void lanes_plan(struct lowering *l, lane_notes *notes);

#endif
