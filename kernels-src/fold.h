/* Reductions whose bits depend on the count alone.
 *
 * Element i of a part goes to lane i % LANES, and a tree joins the lanes. The lanes are
 * independent, so they fill a CPU's vectors and a GPU's threads with no sum reordered. */
#ifndef KILN_LIBRARY_FOLD_H
#define KILN_LIBRARY_FOLD_H

#include "parts.h"
#include "types.h"

#define LANES 256

/* The last four add up x[i] * y[i], and the squares of x[i] times 1, 1 / SCALE and SCALE. */
enum op { SUM, MIN_OF, MAX_OF, DOT, SQUARES, SHRUNK_SQUARES, GROWN_SQUARES };

#define SCALE 0x1p600

static ACCUMULATOR identity(enum op op)
{
    if (op != MIN_OF && op != MAX_OF)
        return 0;
    if (IS_REAL(ACCUMULATOR)) {
        const double infinity = INFINITY;
        return (ACCUMULATOR)(op == MIN_OF ? infinity : -infinity);
    }
    const int is_signed = (ACCUMULATOR)-1 < 1;
    const uint64_t most = UINT64_MAX >> (64 - 8 * (int)sizeof(ACCUMULATOR) + is_signed);
    return (ACCUMULATOR)(op == MIN_OF ? most : ~most);
}

static ACCUMULATOR term(enum op op, const ELEMENT *x, const ELEMENT *y, int64_t i)
{
    ACCUMULATOR value = (ACCUMULATOR)x[i];
    if (op == DOT)
        return value * (ACCUMULATOR)y[i];
    if (op > SQUARES)
        value = (ACCUMULATOR)((double)value * (op == GROWN_SQUARES ? SCALE : 1 / SCALE));
    return op >= SQUARES ? value * value : value;
}

/* A NaN `value` compares false, and so is passed over. */
static ACCUMULATOR combine(enum op op, ACCUMULATOR so_far, ACCUMULATOR value)
{
    if (op == MIN_OF)
        return value < so_far ? value : so_far;
    if (op == MAX_OF)
        return value > so_far ? value : so_far;
    return so_far + value;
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

/* How many elements a lane takes between two of its stores. A GPU streams best with four loads on
 * the way for each thread. A CPU's prefetcher needs the rows read one after another: four at once
 * were up to three times slower. */
#define DEPTH(op) (KILN_ON_GPU ? ((op) == DOT ? 2 : 4) : 1)

/* Only DOT reads `y`. */
static ACCUMULATOR fold_part(kiln_context kiln, enum op op, ACCUMULATOR *lanes, const ELEMENT *x,
                             const ELEMENT *y, const struct split *split, int64_t part)
{
    const ACCUMULATOR nothing = identity(op);
    KILN_FOR_THREADS(lane, LANES) {
        lanes[lane] = nothing;
    }
    int64_t at = part_start(split, part);
    const int64_t end = at + part_length(split, part);
#pragma unroll 1
    for (; at + DEPTH(op) * LANES <= end; at += DEPTH(op) * LANES) {
        KILN_FOR_THREADS(lane, LANES) {
            ACCUMULATOR value = lanes[lane];
            for (int64_t row = 0; row < DEPTH(op); row++)
                value = combine(op, value, term(op, x, y, at + row * LANES + lane));
            lanes[lane] = value;
        }
    }
    for (; at < end; at += LANES) {
        KILN_FOR_THREADS(lane, lesser(LANES, end - at)) {
            lanes[lane] = combine(op, lanes[lane], term(op, x, y, at + lane));
        }
    }
    return join_lanes(kiln, op, lanes, LANES);
}

/* The grid's job: sets each of `parts` to its part's result. */
static void fill_parts(kiln_context kiln, enum op op, ACCUMULATOR *lanes, const ELEMENT *x,
                       const ELEMENT *y, ACCUMULATOR *parts, const struct split *split)
{
    KILN_FOR_BLOCKS(part, split->parts) {
        const ACCUMULATOR result = fold_part(kiln, op, lanes, x, y, split, part);
        KILN_ONCE
        {
            parts[part] = result;
        }
    }
}

/* One block's job. */
static ACCUMULATOR join_parts(kiln_context kiln, enum op op, ACCUMULATOR *lanes,
                              const ACCUMULATOR *parts, int64_t count)
{
    KILN_FOR_THREADS(lane, LANES) {
        lanes[lane] = identity(op);
    }
    for (int64_t done = 0; done < count; done += LANES) {
        KILN_FOR_THREADS(lane, lesser(LANES, count - done)) {
            lanes[lane] = combine(op, lanes[lane], parts[done + lane]);
        }
    }
    return join_lanes(kiln, op, lanes, count);
}

#endif
