/* The sum, minimum or maximum of an array: sum_parts and then sum, and likewise min and max. */
#include <kiln/kernel.h>

#include "fold.h"
#include "raise.h"

/* One block's job. `own` stands in for null `parts`. */
static void reduce_whole(kiln_context kiln, enum op op, ACCUMULATOR *lanes, ACCUMULATOR *own,
                         const ELEMENT *in, const ACCUMULATOR *parts, ACCUMULATOR *out, int64_t n)
{
    const struct split split = split_input(n, GRAIN);
    if (!parts) {
        for (int64_t part = 0; part < split.parts; part++) {
            const ACCUMULATOR result = fold_part(kiln, op, lanes, in, in, &split, part);
            KILN_ONCE
            {
                own[part] = result;
            }
        }
        kiln_barrier();
        parts = own;
    }
    const ACCUMULATOR result = join_parts(kiln, op, lanes, parts, split.parts);
    KILN_ONCE
    {
        *out = result;
    }
}

#define REDUCTION(op, first, second)                                                               \
    KILN_KERNEL(first, KILN_IN(ELEMENT, in), KILN_OUT(ACCUMULATOR, parts), KILN_VAL(int64_t, n))   \
    {                                                                                              \
        KILN_SHARED ACCUMULATOR lanes[LANES];                                                      \
        if (!require_count(kiln, n))                                                               \
            return;                                                                                \
        const struct split split = split_input(n, GRAIN);                                          \
        fill_parts(kiln, op, lanes, in, in, parts, &split);                                        \
    }                                                                                              \
    KILN_KERNEL(second, KILN_IN(ELEMENT, in), KILN_IN(ACCUMULATOR, parts),                         \
                KILN_OUT(ACCUMULATOR, out), KILN_VAL(int64_t, n))                                  \
    {                                                                                              \
        KILN_SHARED ACCUMULATOR lanes[LANES];                                                      \
        KILN_SHARED ACCUMULATOR own[MAX_PARTS];                                                    \
        if (kiln_block_id() == 0 && require_count(kiln, n))                                        \
            reduce_whole(kiln, op, lanes, own, in, parts, out, n);                                 \
    }                                                                                              \
    KILN_BOUNDS(first, LANES, PARTS_PER_MULTIPROCESSOR, 0)                                         \
    KILN_BOUNDS(second, 0, 0, 1)

REDUCTION(SUM, sum_parts, sum)
REDUCTION(MIN_OF, min_parts, min)
REDUCTION(MAX_OF, max_parts, max)
