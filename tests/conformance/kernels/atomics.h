/* The targets of atomics.c, one struct for each type. */
#ifndef KILN_TESTS_ATOMICS_H
#define KILN_TESTS_ATOMICS_H

#include <stdint.h>

/* X(type, name, base): values run from base, so that they cross zero or the sign bit. */
#define ATOMIC_INTEGERS(X)                                                                         \
    X(int32_t, i32, -1000)                                                                         \
    X(uint32_t, u32, 0x7fffff00U)                                                                  \
    X(int64_t, i64, -1000)                                                                         \
    X(uint64_t, u64, 0x7fffffffffffff00U)
#define ATOMIC_NUMBERS(X) ATOMIC_INTEGERS(X) X(float, f32, -1000) X(double, f64, -1000)

#define ATOMIC_ITERATIONS 4096 /* the sums of floats stay exact */

#define AS_TARGETS(type, name, base)                                                               \
    struct {                                                                                       \
        type count, tickets, least, most, slot, taken, swapped, bits;                              \
    } name; /* NOLINT(bugprone-macro-parentheses) */

struct targets {
    ATOMIC_NUMBERS(AS_TARGETS)
};

#endif
