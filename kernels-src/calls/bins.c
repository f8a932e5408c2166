/* The kernel of kiln_histogram(). Its bins are arguments, so that a new interval is no new compile.
 */
#include <kiln/kernel.h>

#include "../types.h"

#define OUTSIDE_SLOTS 1

struct bins {
    int32_t count;
    double low, high, width, per_unit; /* the last two are a bin's, and its reciprocal */
};

/* Floats are compared with floats, so that 0.7F is on the edge at 0.7. */
static double as_element(double x)
{
    return IS_REAL(ELEMENT) && sizeof(ELEMENT) < sizeof x ? (double)(float)x : x;
}

static double edge_of(struct bins bins, double bin)
{
    return as_element(bin * bins.width + bins.low);
}

/* A product finds the bin but for rounding, and the edges on both sides decide. */
static int32_t slot_of(kiln_context kiln, struct bins bins, double x)
{
    (void)kiln;
    const double last = bins.count - 1;
    double bin = floor((x - bins.low) * bins.per_unit);
    bin = bin > 0 ? bin : 0;
    bin = bin < last ? bin : last;
    const bool is_below = x < edge_of(bins, bin), is_above = x >= edge_of(bins, bin + 1);
    bin += (is_above & (bin < last)) - is_below;
    return x >= as_element(bins.low) && x <= as_element(bins.high) ? (int32_t)bin : bins.count;
}

#include "../tally.h"

KILN_KERNEL(histogram, KILN_IN(ELEMENT, in), KILN_INOUT(int64_t, counts), KILN_VAL(int64_t, n),
            KILN_VAL(int32_t, count), KILN_VAL(double, low), KILN_VAL(double, high))
{
    KILN_SHARED uint32_t tally[TALLY_SIZE];
    const struct bins bins = {count, low, high, (high - low) / count, count / (high - low)};
    if (count > 0)
        count_all(kiln, bins, tally, in, counts, NULL, n);
}

KILN_BOUNDS(histogram, TALLY_THREADS, TALLY_BLOCKS, 0)
