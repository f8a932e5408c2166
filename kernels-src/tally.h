/* Counting elements in bins. Ahead of this file a program defines `struct bins`, with their
 * `count`, and slot_of(kiln, bins, x): the bin of x, or `count` plus one of OUTSIDE_SLOTS. */
#ifndef KILN_LIBRARY_TALLY_H
#define KILN_LIBRARY_TALLY_H

#include "parts.h"
#include "types.h"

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

static void add_count(struct bins bins, int64_t *counts, int64_t *outside, int64_t slot,
                      int64_t count)
{
    if (slot < bins.count)
        kiln_atomic_add(&counts[slot], count);
    else if (outside)
        kiln_atomic_add(&outside[slot - bins.count], count);
}

static void count_part(kiln_context kiln, struct bins bins, uint32_t *tally, const ELEMENT *in,
                       int64_t n)
{
    const int64_t threads = kiln_thread_count();
    int64_t at = 0;
    for (; KILN_ON_GPU && at + BATCH * threads <= n; at += BATCH * threads) {
        ELEMENT batch[BATCH];
        for (int k = 0; k < BATCH; k++)
            batch[k] = in[at + k * threads + kiln_thread_id()];
        for (int k = 0; k < BATCH; k++)
            kiln_shared_atomic_add(&tally[slot_of(kiln, bins, (double)batch[k])], 1U);
    }
    /* In two loops, so that a CPU's counting does not wait for its vectors. */
    for (; at < n; at += TILE) {
        KILN_PRIVATE(int32_t, slots, TILE);
        KILN_FOR_THREADS(i, lesser(TILE, n - at)) {
            KILN_AT(slots, i) = slot_of(kiln, bins, (double)in[at + i]);
        }
        KILN_FOR_THREADS(i, lesser(TILE, n - at)) {
            kiln_shared_atomic_add(&tally[KILN_AT(slots, i)], 1U);
        }
    }
}

#define TALLY_SIZE (MAX_SHARED_BINS + OUTSIDE_SLOTS)

/* The grid's job. `tally` is shared, and `outside` may be null. */
static void count_all(kiln_context kiln, struct bins bins, uint32_t *tally, const ELEMENT *in,
                      int64_t *counts, int64_t *outside, int64_t n)
{
    if (bins.count > MAX_SHARED_BINS) {
        KILN_FOR(i, n) {
            add_count(bins, counts, outside, slot_of(kiln, bins, (double)in[i]), 1);
        }
        return;
    }
    const int64_t slots = bins.count + OUTSIDE_SLOTS;
    const struct split split = split_input(n, (bins.count * ELEMENTS_PER_BIN / GRAIN + 1) * GRAIN);
    KILN_FOR_BLOCKS(part, split.parts) {
        KILN_FOR_THREADS(i, slots) {
            tally[i] = 0;
        }
        kiln_barrier();
        count_part(kiln, bins, tally, in + part_start(&split, part), part_length(&split, part));
        kiln_barrier();
        KILN_FOR_THREADS(i, slots) {
            if (tally[i] > 0)
                add_count(bins, counts, outside, i, tally[i]);
        }
    }
}

/* Four such blocks fill a multiprocessor, and their tallies fit. */
#define TALLY_THREADS 512
#define TALLY_BLOCKS 4

#endif
