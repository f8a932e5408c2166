/* The processor of the chain tests, for both the host and the kernels. */
#ifndef KILN_TESTS_CHAIN_UNIT_H
#define KILN_TESTS_CHAIN_UNIT_H

#include <stdint.h>

#define UNITS 3
#define SLOTS 6
#define OVERFLOW 7 /* raised with the room that is needed, and the room that there is */
#define NEGATIVE 9

struct unit {
    int64_t n, capacity;
    int32_t gain, bias;
    int32_t *slot[SLOTS];
};

struct constants {
    int64_t unused;
    struct unit units[UNITS];
};

#endif
