/* The kernel of kiln_norm(), which is launched as those of folds.c are.
 *
 * Squares are added up as doubles, and only those of doubles can leave that range. A part whose sum
 * comes near its ends is added up again, scaled by a power of two. `parts` has a row for each
 * scale, and a part is 0 in the other two. */
#include <kiln/kernel.h>

#define ACCUMULATOR double
#include "../fold.h"

#ifndef RESULT
#define RESULT ELEMENT
#endif

/* Between this and its reciprocal, what underflow lost is nothing beside the sum, and 1,024 such
 * sums do not overflow. */
#define LEAST_PLAIN 0x1p-900

enum { PLAIN, SHRUNK, GROWN, ROWS };

static void fill_rows(kiln_context kiln, double *lanes, const ELEMENT *x, double *parts,
                      const struct split *split)
{
    const bool is_double = IS_REAL(ELEMENT) && sizeof(ELEMENT) == sizeof(double);
    KILN_FOR_BLOCKS(part, split->parts) {
        double sum = fold_part(kiln, SQUARES, lanes, x, x, split, part);
        int scale = PLAIN;
        if (is_double && sum > 1 / LEAST_PLAIN) {
            scale = SHRUNK;
            sum = fold_part(kiln, SHRUNK_SQUARES, lanes, x, x, split, part);
        } else if (is_double && sum < LEAST_PLAIN) {
            scale = GROWN;
            sum = fold_part(kiln, GROWN_SQUARES, lanes, x, x, split, part);
        }
        KILN_FOR_THREADS(row, ROWS) {
            parts[row * MAX_PARTS + part] = row == scale ? sum : 0;
        }
    }
}

KILN_KERNEL(norm, KILN_IN(ELEMENT, x), KILN_IN(ELEMENT, y), KILN_INOUT(double, parts),
            KILN_OUT(RESULT, out), KILN_VAL(int64_t, n), KILN_VAL(int32_t, fills))
{
    KILN_SHARED double lanes[LANES];
    const struct split split = split_input(n, GRAIN);
    (void)y;
    if (fills)
        fill_rows(kiln, lanes, x, parts, &split);
    if (!out)
        return;
    kiln_barrier();
    double sums[ROWS];
    for (int64_t row = 0; row < ROWS; row++)
        sums[row] = join_parts(kiln, SUM, lanes, parts + row * MAX_PARTS, split.parts);
    KILN_ONCE
    {
        if (sums[SHRUNK] != 0)
            *out = (RESULT)(sqrt(sums[SHRUNK] + sums[PLAIN] / SCALE / SCALE) * SCALE);
        else if (sums[PLAIN] != 0)
            *out = (RESULT)sqrt(sums[PLAIN] + sums[GROWN] / SCALE / SCALE);
        else
            *out = (RESULT)(sqrt(sums[GROWN]) / SCALE);
    }
}

KILN_BOUNDS(norm, LANES, PARTS_PER_MULTIPROCESSOR, 0)
