/* y = A x, for a matrix in compressed sparse rows. Each row is summed in the order of its entries.
 */
#include <kiln/kernel.h>

#include "raise.h"

#ifndef ELEMENT
#define ELEMENT double
#endif
#ifndef RESULT
#define RESULT ELEMENT
#endif
#ifndef INDEX
#define INDEX int32_t
#endif

/* A GPU's thread loads this many entries at once. One at a time, its neighbours' loads push a row
 * out of the cache between them, which made the product three times slower. */
#define BATCH 8

/* Adds the products of 1 to BATCH entries to *sum. False if an index is out of range. */
static bool add_batch(const INDEX *indices, const ELEMENT *values, const ELEMENT *x,
                      int64_t columns, int count, RESULT *sum)
{
    INDEX places[BATCH];
    RESULT products[BATCH];
    bool valid = true;
    for (int i = 0; i < BATCH; i++) {
        places[i] = i < count ? indices[i] : 0;
        products[i] = i < count ? (RESULT)values[i] : 0;
        valid &= (uint64_t)places[i] < (uint64_t)columns;
    }
    if (!valid)
        return false;
    for (int i = 0; i < BATCH; i++)
        products[i] *= i < count ? (RESULT)x[places[i]] : 0;
    for (int i = 0; i < BATCH; i++)
        *sum += products[i];
    return true;
}

KILN_KERNEL(spmv, KILN_IN(INDEX, offsets), KILN_IN(INDEX, indices), KILN_IN(ELEMENT, values),
            KILN_IN(ELEMENT, x), KILN_OUT(RESULT, y), KILN_VAL(int64_t, rows),
            KILN_VAL(int64_t, columns), KILN_VAL(int64_t, entries))
{
    if (!require_count(kiln, rows) || !require_count(kiln, columns) ||
        !require_count(kiln, entries))
        return;
    KILN_FOR(row, rows) {
        int64_t first = (int64_t)offsets[row], end = (int64_t)offsets[row + 1];
        if (first < 0 || first > end || end > entries) {
            kiln_raise(RAISE_OFFSETS, row, first, end);
            first = end;
        }
        RESULT sum = 0;
        while (KILN_ON_GPU && first < end &&
               add_batch(indices + first, values + first, x, columns,
                         end - first < BATCH ? (int)(end - first) : BATCH, &sum))
            first += BATCH;
        for (int64_t entry = first; entry < end; entry++) {
            const int64_t column = (int64_t)indices[entry];
            if ((uint64_t)column >= (uint64_t)columns) {
                kiln_raise(RAISE_INDEX, row, entry, column);
                break;
            }
            sum += (RESULT)values[entry] * (RESULT)x[column];
        }
        y[row] = sum;
    }
}
