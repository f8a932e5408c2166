/* The kernels of kiln_sum(), kiln_dot(), kiln_min(), kiln_argmin() and their like.
 *
 * Each takes two steps: the grid fills `parts` if `fills` is set, and a grid of one block joins
 * them if `out` is not null. A small input takes both in one launch. */
#include <kiln/kernel.h>

#include "../fold.h"

#define NOWHERE INT64_MAX
#define STRETCH 8192 /* elements that are searched between two looks at what was found */

/* The first index of `value`, which is the least or the greatest of `parts`; or NOWHERE. */
static int64_t find(kiln_context kiln, const ELEMENT *x, const ACCUMULATOR *parts,
                    const struct split *split, ACCUMULATOR value)
{
    int64_t found = NOWHERE;
    KILN_FOR_THREADS(part, split->parts) {
        found = lesser(found, parts[part] == value ? part_start(split, part) : NOWHERE);
    }
    /* That part holds it, unless it holds only NaNs. */
    for (int64_t at = kiln_block_min(found); at < split->n; at += STRETCH) {
        int32_t own = STRETCH;
        KILN_FOR_THREADS(i, lesser(STRETCH, split->n - at)) {
            const int32_t here = (ACCUMULATOR)x[at + i] == value ? (int32_t)i : STRETCH;
            own = here < own ? here : own;
        }
        const int32_t first = kiln_block_min(own);
        if (first < STRETCH)
            return at + first;
    }
    return NOWHERE;
}

static void write_value(kiln_context kiln, enum op op, const ELEMENT *x, const ACCUMULATOR *parts,
                        const struct split *split, ACCUMULATOR value, ACCUMULATOR *out)
{
    if (IS_REAL(ACCUMULATOR) && (op == MIN_OF || op == MAX_OF) && value == identity(op)) {
        const double nan = NAN;
        if (find(kiln, x, parts, split, value) == NOWHERE)
            value = (ACCUMULATOR)nan;
    }
    KILN_ONCE
    {
        *out = value;
    }
}

static void write_index(kiln_context kiln, enum op op, const ELEMENT *x, const ACCUMULATOR *parts,
                        const struct split *split, ACCUMULATOR value, int64_t *out)
{
    (void)op;
    const int64_t index = find(kiln, x, parts, split, value);
    KILN_ONCE
    {
        *out = index == NOWHERE ? -1 : index;
    }
}

#define FOLD(name, op, result, write)                                                              \
    KILN_KERNEL(name, KILN_IN(ELEMENT, x), KILN_IN(ELEMENT, y), KILN_INOUT(ACCUMULATOR, parts),    \
                KILN_OUT(result, out), KILN_VAL(int64_t, n), KILN_VAL(int32_t, fills))             \
    {                                                                                              \
        KILN_SHARED ACCUMULATOR lanes[LANES];                                                      \
        const struct split split = split_input(n, GRAIN);                                          \
        if (fills)                                                                                 \
            fill_parts(kiln, op, lanes, x, y, parts, &split);                                      \
        if (!out)                                                                                  \
            return;                                                                                \
        kiln_barrier();                                                                            \
        write(kiln, op, x, parts, &split, join_parts(kiln, op, lanes, parts, split.parts), out);   \
    }                                                                                              \
    KILN_BOUNDS(name, LANES, PARTS_PER_MULTIPROCESSOR, 0)

FOLD(sum, SUM, ACCUMULATOR, write_value)
FOLD(dot, DOT, ACCUMULATOR, write_value)
FOLD(min, MIN_OF, ACCUMULATOR, write_value)
FOLD(max, MAX_OF, ACCUMULATOR, write_value)
FOLD(argmin, MIN_OF, int64_t, write_index)
FOLD(argmax, MAX_OF, int64_t, write_index)
