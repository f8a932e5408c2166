/* Tells from a kernel's accesses that it spins: it keeps coming back to a few addresses. */
#ifndef KILN_CHECK_SPIN_H
#define KILN_CHECK_SPIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SPIN_PLACES 32

/* Zeroed, it has seen nothing. */
struct spin {
    int skips; /* accesses before the next sample */
    uintptr_t places[SPIN_PLACES];
    size_t place_count;
    unsigned repeats; /* samples since the places last overflowed */
    bool was_seen;
};

bool spin_sample(struct spin *spin, uintptr_t address);

/* For every access. It is true now and again, for as long as the kernel spins. */
static inline bool spin_is_seen(struct spin *spin, uintptr_t address)
{
    return __builtin_expect(--spin->skips < 0, 0) && spin_sample(spin, address);
}

#endif
