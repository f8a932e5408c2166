/* Adds to `counts` how many elements fall in each of `bins` equal parts of low <= x < high, and to
 * `outside`, unless it is null, how many are below, above and NaN. */
#include <kiln/kernel.h>

#include "raise.h"
#include "tally.h"

KILN_PARAMS(KILN_SCALAR(int32_t, bins, 256), KILN_SCALAR(double, low, 0),
            KILN_SCALAR(double, high, 1))

static bool require_bins(kiln_context kiln)
{
    if (!require_range(kiln, KILN_PARAM(bins), 1, MAX_BINS))
        return false;
    const double scaled = (KILN_PARAM(high) - KILN_PARAM(low)) * KILN_PARAM(bins);
    if (scaled > 0 && scaled <= DBL_MAX)
        return true;
    KILN_ONCE
    {
        kiln_raise(RAISE_INTERVAL, 0, 0, 0);
    }
    return false;
}

KILN_KERNEL(histogram, KILN_IN(ELEMENT, in), KILN_INOUT(int64_t, counts),
            KILN_INOUT(int64_t, outside), KILN_VAL(int64_t, n))
{
    KILN_SHARED uint32_t tally[TALLY_SIZE];
    const struct bins bins = {KILN_PARAM(bins), KILN_PARAM(low), KILN_PARAM(high), false};
    if (require_count(kiln, n) && require_bins(kiln))
        count_all(kiln, bins, tally, in, counts, outside, n);
}

KILN_BOUNDS(histogram, TALLY_THREADS, TALLY_BLOCKS, 0)
