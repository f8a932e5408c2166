/* Kernels that work on the slots of the unit which the launch's index picks. */
#include <kiln/kernel.h>

#include "unit.h"

#define UNIT (KILN_CONSTANT(struct constants)->units + kiln_range_index())

KILN_KERNEL(affine, KILN_VAL(int32_t, from), KILN_VAL(int32_t, to))
{
    const struct unit *unit = UNIT;
    KILN_FOR(i, unit->n) {
        if (unit->slot[from][i] < 0)
            kiln_raise(NEGATIVE, i, unit->slot[from][i], 0);
        unit->slot[to][i] = unit->slot[from][i] * unit->gain + unit->bias;
    }
}

KILN_KERNEL(add, KILN_VAL(int32_t, from), KILN_VAL(int32_t, to))
{
    const struct unit *unit = UNIT;
    KILN_FOR(i, unit->n) {
        unit->slot[to][i] += unit->slot[from][i];
    }
}

/* Writes 1, 2, 3... up to the first input. */
KILN_KERNEL(expand, KILN_VAL(int32_t, from), KILN_VAL(int32_t, to))
{
    const struct unit *unit = UNIT;
    KILN_FOR(i, unit->slot[from][0]) {
        if (i < unit->capacity)
            unit->slot[to][i] = (int32_t)i + 1;
        else
            kiln_raise(OVERFLOW, unit->slot[from][0], unit->capacity, 0);
    }
}

/* Adds the first values, as many as the first input says, to the first total. */
KILN_KERNEL(sum, KILN_VAL(int32_t, from), KILN_VAL(int32_t, to))
{
    const struct unit *unit = UNIT;
    KILN_FOR(i, unit->slot[0][0]) {
        kiln_atomic_add(unit->slot[to], unit->slot[from][i]);
    }
}

/* Counts itself in flags[0], and holds its block until flags[1] is set. */
KILN_KERNEL(gate, KILN_INOUT(int32_t, flags))
{
    KILN_ONCE
    {
        kiln_atomic_add(flags, 1);
        /* A GPU's atomic could undo the host's store. */
        while ((KILN_ON_GPU ? ((volatile int32_t *)flags)[1] : kiln_atomic_add(flags + 1, 0)) == 0)
            continue;
    }
}
