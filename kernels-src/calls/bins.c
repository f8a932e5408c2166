/* The kernel of kiln_histogram(). Its bins are arguments, so that a new interval is no new compile.
 */
#include <kiln/kernel.h>

#include "../tally.h"

KILN_KERNEL(histogram, KILN_IN(ELEMENT, in), KILN_INOUT(int64_t, counts), KILN_VAL(int64_t, n),
            KILN_VAL(int32_t, count), KILN_VAL(double, low), KILN_VAL(double, high))
{
    KILN_SHARED uint32_t tally[TALLY_SIZE];
    const struct bins bins = {count, low, high, true};
    if (count > 0)
        count_all(kiln, bins, tally, in, counts, NULL, n);
}

KILN_BOUNDS(histogram, TALLY_THREADS, TALLY_BLOCKS, 0)
