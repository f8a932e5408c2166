/* Adds to `counts` how many elements fall in each of `bins` equal parts of low <= x < high, and to
 * `outside`, unless it is null, how many are below, above and NaN. */
#include <kiln/kernel.h>

#include "parts.h"
#include "raise.h"
#include "types.h"

#define MAX_BINS (1 << 30)
#define MAX_SHARED_BINS 8192 /* more are counted straight in device memory */
#define TILE 128
#define BATCH 8 /* loads that a GPU's thread starts before it needs the first */

/* Adding a block's counts to the result costs an atomic a bin, so a part holds this many elements
 * a bin. A GPU's atomics are cheap, and it needs many parts. */
#if KILN_ON_GPU
#define ELEMENTS_PER_BIN 8
#else
#define ELEMENTS_PER_BIN 256
#endif

KILN_PARAMS(KILN_SCALAR(int32_t, bins, 256), KILN_SCALAR(double, low, 0),
            KILN_SCALAR(double, high, 1))

/* A slot is a bin, or `bins` plus one of these. */
enum { BELOW, ABOVE, UNORDERED, OUTSIDE_SLOTS };

/* Dividing last keeps integers exact: 49 * (1.0 / 49) is less than 1. */
static double place_of(kiln_context kiln, double x)
{
    return (x - KILN_PARAM(low)) * KILN_PARAM(bins) / (KILN_PARAM(high) - KILN_PARAM(low));
}

/* Operations on doubles bound a GPU, so it chooses among integers. A CPU's vectors would have to
 * change their width for each choice. */
static int32_t slot_of(kiln_context kiln, double x)
{
    const int32_t bins = KILN_PARAM(bins);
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

static void add_count(kiln_context kiln, int64_t *counts, int64_t *outside, int64_t slot,
                      int64_t count)
{
    if (slot < KILN_PARAM(bins))
        kiln_atomic_add(&counts[slot], count);
    else if (outside)
        kiln_atomic_add(&outside[slot - KILN_PARAM(bins)], count);
}

static void count_part(kiln_context kiln, uint32_t *tally, const ELEMENT *in, int64_t n)
{
    const int64_t threads = kiln_thread_count();
    int64_t at = 0;
    for (; KILN_ON_GPU && at + BATCH * threads <= n; at += BATCH * threads) {
        ELEMENT batch[BATCH];
        for (int k = 0; k < BATCH; k++)
            batch[k] = in[at + k * threads + kiln_thread_id()];
        for (int k = 0; k < BATCH; k++)
            kiln_shared_atomic_add(&tally[slot_of(kiln, (double)batch[k])], 1U);
    }
    /* In two loops, so that a CPU's counting does not wait for its vectors. */
    for (; at < n; at += TILE) {
        KILN_PRIVATE(int32_t, slots, TILE);
        KILN_FOR_THREADS(i, lesser(TILE, n - at)) {
            KILN_AT(slots, i) = slot_of(kiln, (double)in[at + i]);
        }
        KILN_FOR_THREADS(i, lesser(TILE, n - at)) {
            kiln_shared_atomic_add(&tally[KILN_AT(slots, i)], 1U);
        }
    }
}

KILN_KERNEL(histogram, KILN_IN(ELEMENT, in), KILN_INOUT(int64_t, counts),
            KILN_INOUT(int64_t, outside), KILN_VAL(int64_t, n))
{
    KILN_SHARED uint32_t tally[MAX_SHARED_BINS + OUTSIDE_SLOTS];
    if (!require_count(kiln, n) || !require_bins(kiln))
        return;
    if (KILN_PARAM(bins) > MAX_SHARED_BINS) {
        KILN_FOR(i, n) {
            add_count(kiln, counts, outside, slot_of(kiln, (double)in[i]), 1);
        }
        return;
    }
    const int64_t slots = KILN_PARAM(bins) + OUTSIDE_SLOTS;
    const struct split split =
        split_input(n, (KILN_PARAM(bins) * ELEMENTS_PER_BIN / GRAIN + 1) * GRAIN);
    KILN_FOR_BLOCKS(part, split.parts) {
        KILN_FOR_THREADS(i, slots) {
            tally[i] = 0;
        }
        kiln_barrier();
        count_part(kiln, tally, in + part_start(&split, part), part_length(&split, part));
        kiln_barrier();
        KILN_FOR_THREADS(i, slots) {
            if (tally[i] > 0)
                add_count(kiln, counts, outside, i, tally[i]);
        }
    }
}

/* Four such blocks fill a multiprocessor, and their tallies fit. */
KILN_BOUNDS(histogram, 512, 4, 0)
