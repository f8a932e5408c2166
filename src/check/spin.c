#include "src/check/spin.h"

/* A prime, so that the samples do not keep in step with a loop. */
#define SAMPLE_EVERY 1021

/* Half a million accesses, which little real work spends on so few places. A kernel that is known
 * to spin holds up the others for less. */
#define FIRST_REPEATS 512
#define LATER_REPEATS 16

bool spin_sample(struct spin *spin, uintptr_t address)
{
    spin->skips = SAMPLE_EVERY - 1;
    size_t place = 0;
    while (place < spin->place_count && spin->places[place] != address)
        place++;
    if (place == SPIN_PLACES) {
        *spin = (struct spin){.skips = spin->skips};
        return false;
    }
    if (place == spin->place_count)
        spin->places[spin->place_count++] = address;
    else
        spin->repeats++;
    if (spin->repeats < (spin->was_seen ? LATER_REPEATS : FIRST_REPEATS))
        return false;
    spin->repeats = 0;
    spin->was_seen = true;
    return true;
}
