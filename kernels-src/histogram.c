/* Adds to `counts` how many elements fall in each of `bins` equal parts of low <= x < high, and to
 * `outside`, unless it is null, how many are below, above and NaN. */
#include <kiln/kernel.h>

#include "raise.h"

#define MAX_BINS (1 << 30)

KILN_PARAMS(KILN_SCALAR(int32_t, bins, 256), KILN_SCALAR(double, low, 0),
            KILN_SCALAR(double, high, 1))

/* The interval is read where it is used, so that a division by a constant can be folded. */
struct bins {
    int32_t count;
};

/* A slot is a bin, or `bins` plus one of these. */
enum { BELOW, ABOVE, UNORDERED, OUTSIDE_SLOTS };

/* Dividing last keeps integers exact: 49 * (1.0 / 49) is less than 1. */
static double place_of(kiln_context kiln, double x)
{
    return (x - KILN_PARAM(low)) * KILN_PARAM(bins) / (KILN_PARAM(high) - KILN_PARAM(low));
}

/* Operations on doubles bound a GPU, so it chooses among integers. A CPU's vectors would have to
 * change their width for each choice. */
static int32_t slot_of(kiln_context kiln, struct bins given, double x)
{
    const int32_t bins = given.count;
    if (KILN_ON_GPU) {
        const bool from_low = x >= KILN_PARAM(low), from_high = x >= KILN_PARAM(high);
        const int32_t outside = bins + (from_high ? ABOVE : x != x ? UNORDERED : BELOW);
        const int32_t bin = from_low && !from_high ? (int32_t)place_of(kiln, x) : outside;
        return from_low && !from_high && bin == bins ? bins - 1 : bin;
    }
    double slot = place_of(kiln, x);
    slot = slot < bins - 1 ? slot : bins - 1; /* rounding can reach `bins` */
    slot = x < KILN_PARAM(low) ? bins + BELOW : slot;
    slot = x >= KILN_PARAM(high) ? bins + ABOVE : slot;
    slot = x != x ? bins + UNORDERED : slot;
    /* A cast would saturate, which no slot needs. Added to 2^52, an integer is the low bits. */
    const union {
        double real;
        uint64_t bits;
    } shifted = {floor(slot) + 0x1p52};
    return (int32_t)shifted.bits;
}

#include "tally.h"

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
    const struct bins bins = {KILN_PARAM(bins)};
    if (require_count(kiln, n) && require_bins(kiln))
        count_all(kiln, bins, tally, in, counts, outside, n);
}

KILN_BOUNDS(histogram, TALLY_THREADS, TALLY_BLOCKS, 0)
