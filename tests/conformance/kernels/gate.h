/* Holds a kernel until the host lets it go, so that no test depends on timing. */
#ifndef KILN_TESTS_GATE_H
#define KILN_TESTS_GATE_H

#include <stdint.h>

struct gate {
    int32_t arrivals, open;
};

#define PASS_GATE(gate)                                                                            \
    for (kiln_atomic_add(&(gate)->arrivals, 1); !kiln_atomic_or(&(gate)->open, 0);)                \
    kiln_fence()

#endif
