/* y = A x, for a matrix in compressed sparse rows. Each row is summed in the order of its entries.
 */
#include <kiln/kernel.h>

#include "raise.h"

#ifndef ELEMENT
#define ELEMENT double
#endif
#ifndef INDEX
#define INDEX int32_t
#endif

KILN_KERNEL(spmv, KILN_IN(INDEX, offsets), KILN_IN(INDEX, indices), KILN_IN(ELEMENT, values),
            KILN_IN(ELEMENT, x), KILN_OUT(ELEMENT, y), KILN_VAL(int64_t, rows),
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
        ELEMENT sum = 0;
        for (int64_t entry = first; entry < end; entry++) {
            const int64_t column = (int64_t)indices[entry];
            if ((uint64_t)column >= (uint64_t)columns) {
                kiln_raise(RAISE_INDEX, row, entry, column);
                break;
            }
            sum += values[entry] * x[column];
        }
        y[row] = sum;
    }
}
