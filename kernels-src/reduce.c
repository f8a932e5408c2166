/* The sum, minimum or maximum of an array: sum_parts and then sum, and likewise min and max.
 *
 * Element i of a part goes to lane i % LANES, and a tree joins the lanes. The lanes are
 * independent, so they fill a CPU's vectors and a GPU's threads with no sum reordered. */
#include <kiln/kernel.h>

#include "parts.h"
#include "raise.h"
#include "types.h"

#define LANES 256

/* How many elements a lane takes between two of its stores. A CPU's prefetcher needs the rows read
 * one after another: four at once were up to three times slower. */
#define DEPTH (KILN_ON_GPU ? 4 : 1)

enum op { SUM, MIN_OF, MAX_OF };

static ACCUMULATOR identity(enum op op)
{
    if (op == SUM)
        return 0;
    if (IS_REAL(ACCUMULATOR)) {
        const double infinity = INFINITY;
        return (ACCUMULATOR)(op == MIN_OF ? infinity : -infinity);
    }
    const int is_signed = (ACCUMULATOR)-1 < 1;
    const uint64_t most = UINT64_MAX >> (64 - 8 * (int)sizeof(ACCUMULATOR) + is_signed);
    return (ACCUMULATOR)(op == MIN_OF ? most : ~most);
}

/* A NaN `value` compares false, and so is passed over. */
static ACCUMULATOR combine(enum op op, ACCUMULATOR so_far, ACCUMULATOR value)
{
    if (op == SUM)
        return so_far + value;
    if (op == MIN_OF)
        return value < so_far ? value : so_far;
    return value > so_far ? value : so_far;
}

/* The lanes from `used` on hold the identity, so joining them would change no bit. Every thread
 * gets the result, and may reuse the lanes at once. */
static ACCUMULATOR join_lanes(kiln_context kiln, enum op op, ACCUMULATOR *lanes, int64_t used)
{
    kiln_barrier();
#pragma unroll 8
    for (int half = LANES / 2; half > 0; half /= 2) {
        if (used <= half)
            continue;
        KILN_FOR_THREADS(lane, half) {
            lanes[lane] = combine(op, lanes[lane], lanes[half + lane]);
        }
        kiln_barrier();
    }
    const ACCUMULATOR result = lanes[0];
    kiln_barrier();
    return result;
}

static ACCUMULATOR reduce_part(kiln_context kiln, enum op op, ACCUMULATOR *lanes, const ELEMENT *in,
                               int64_t n)
{
    const ACCUMULATOR nothing = identity(op);
    KILN_FOR_THREADS(lane, LANES) {
        lanes[lane] = nothing;
    }
    int64_t done = 0;
    for (; done + DEPTH * LANES <= n; done += DEPTH * LANES) {
        KILN_FOR_THREADS(lane, LANES) {
            ACCUMULATOR value = lanes[lane];
            for (int64_t row = 0; row < DEPTH; row++)
                value = combine(op, value, (ACCUMULATOR)in[done + row * LANES + lane]);
            lanes[lane] = value;
        }
    }
    for (; done < n; done += LANES) {
        KILN_FOR_THREADS(lane, lesser(LANES, n - done)) {
            lanes[lane] = combine(op, lanes[lane], (ACCUMULATOR)in[done + lane]);
        }
    }
    return join_lanes(kiln, op, lanes, LANES);
}

static void reduce_parts(kiln_context kiln, enum op op, ACCUMULATOR *lanes, const ELEMENT *in,
                         ACCUMULATOR *parts, int64_t n)
{
    const struct split split = split_input(n, GRAIN);
    KILN_FOR_BLOCKS(part, split.parts) {
        const ACCUMULATOR result =
            reduce_part(kiln, op, lanes, in + part_start(&split, part), part_length(&split, part));
        KILN_ONCE
        {
            parts[part] = result;
        }
    }
}

/* One block's job. `own` stands in for null `parts`. */
static void reduce_whole(kiln_context kiln, enum op op, ACCUMULATOR *lanes, ACCUMULATOR *own,
                         const ELEMENT *in, const ACCUMULATOR *parts, ACCUMULATOR *out, int64_t n)
{
    const struct split split = split_input(n, GRAIN);
    if (!parts) {
        for (int64_t part = 0; part < split.parts; part++) {
            const ACCUMULATOR result = reduce_part(kiln, op, lanes, in + part_start(&split, part),
                                                   part_length(&split, part));
            KILN_ONCE
            {
                own[part] = result;
            }
        }
        kiln_barrier();
        parts = own;
    }
    KILN_FOR_THREADS(lane, LANES) {
        lanes[lane] = identity(op);
    }
    for (int64_t done = 0; done < split.parts; done += LANES) {
        KILN_FOR_THREADS(lane, lesser(LANES, split.parts - done)) {
            lanes[lane] = combine(op, lanes[lane], parts[done + lane]);
        }
    }
    const ACCUMULATOR result = join_lanes(kiln, op, lanes, split.parts);
    KILN_ONCE
    {
        *out = result;
    }
}

#define REDUCTION(op, first, second)                                                               \
    KILN_KERNEL(first, KILN_IN(ELEMENT, in), KILN_OUT(ACCUMULATOR, parts), KILN_VAL(int64_t, n))   \
    {                                                                                              \
        KILN_SHARED ACCUMULATOR lanes[LANES];                                                      \
        if (require_count(kiln, n))                                                                \
            reduce_parts(kiln, op, lanes, in, parts, n);                                           \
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
