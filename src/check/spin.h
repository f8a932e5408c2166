/* Tells that a block spins: its atomics and volatile reads keep finding what they found before. */
#ifndef KILN_CHECK_SPIN_H
#define KILN_CHECK_SPIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define SPIN_PLACES 64

/* Zeroed, it has seen nothing. */
struct spin {
    struct {
        uintptr_t address;
        uint64_t value;
    } places[SPIN_PLACES];
    uint64_t repeats;
};

/* Whether it has found the same there as the last time. */
static inline bool spin_poll(struct spin *spin, uintptr_t address, size_t bytes)
{
    const size_t place = (address / 4 ^ address / 256) % SPIN_PLACES;
    const uint64_t value = bytes == 8   ? __atomic_load_n((uint64_t *)address, __ATOMIC_RELAXED)
                           : bytes == 4 ? __atomic_load_n((uint32_t *)address, __ATOMIC_RELAXED)
                                        : __atomic_load_n((uint8_t *)address, __ATOMIC_RELAXED);
    const bool repeats =
        spin->places[place].address == address && spin->places[place].value == value;
    spin->places[place].address = address;
    spin->places[place].value = value;
    spin->repeats += repeats;
    return repeats;
}

#endif
