/* Holds a kernel until the host lets it go, so that no test depends on timing. */
#ifndef KILN_TESTS_GATE_H
#define KILN_TESTS_GATE_H

#include <stdint.h>

struct gate {
    int32_t arrivals, open;
};

/* A GPU's atomics are not atomic against the host, whose store one could undo. */
#define IS_OPEN(gate)                                                                              \
    (KILN_ON_GPU ? *(volatile int32_t *)&(gate)->open : kiln_atomic_or(&(gate)->open, 0))

#define PASS_GATE(gate)                                                                            \
    for (kiln_atomic_add(&(gate)->arrivals, 1); !IS_OPEN(gate);)                                   \
    kiln_fence()

#endif
