/* Prefix sums: scan_parts, and then exclusive_scan or inclusive_scan.
 *
 * A result is `earlier parts + (earlier runs of its part + earlier elements of its run)`, each
 * added up from the left. So the runs are independent, and yet a float scan of values that are not
 * negative never decreases, which a tree does not promise. */
#include <kiln/kernel.h>

#ifndef ELEMENT
#define ELEMENT int32_t
#endif

#include "parts.h"
#include "raise.h"
#include "types.h"

#define RUN 16
#define RUNS 128 /* in a tile */
#define TILE (RUNS * RUN)
#define BATCH 16 /* runs whose totals are loaded together, so that a sum waits for one load */

struct tile {
    /* [r][k] ends up as the sum of run r's first k elements. The odd length also keeps a GPU's
     * threads on different memory banks. */
    ACCUMULATOR sums[RUNS][RUN + 1];
    ACCUMULATOR before[RUNS + 1]; /* the sum of the part's earlier runs */
};

/* Integer sums do not depend on their order, so a block's threads may share them as they like. */
static bool is_order_free(kiln_context kiln)
{
    return !IS_REAL(ACCUMULATOR) && kiln_thread_count() > 1;
}

/* Fills `before`, and returns `carry` plus the tile's sum. */
static ACCUMULATOR scan_runs(kiln_context kiln, struct tile *tile, ACCUMULATOR carry)
{
    if (is_order_free(kiln) && kiln_thread_count() == RUNS) {
        const ACCUMULATOR own = tile->sums[kiln_thread_id()][RUN];
        const ACCUMULATOR before = (ACCUMULATOR)(carry + kiln_block_scan(own));
        tile->before[kiln_thread_id()] = before;
        if (kiln_thread_id() == RUNS - 1)
            tile->before[RUNS] = (ACCUMULATOR)(before + own);
        kiln_barrier();
        return tile->before[RUNS];
    }
    kiln_barrier();
    KILN_ONCE
    {
        for (int first = 0; first < RUNS; first += BATCH) {
            ACCUMULATOR totals[BATCH];
            for (int i = 0; i < BATCH; i++)
                totals[i] = tile->sums[first + i][RUN];
            for (int i = 0; i < BATCH; i++) {
                tile->before[first + i] = carry;
                carry += totals[i];
            }
        }
        tile->before[RUNS] = carry;
    }
    kiln_barrier();
    return tile->before[RUNS];
}

/* Fills the tile from n elements and zeros, and returns `carry` plus their sum. Loops of a fixed
 * length let a GPU's thread start all its loads at once. */
static ACCUMULATOR scan_tile(kiln_context kiln, struct tile *tile, const ELEMENT *in, int32_t n,
                             ACCUMULATOR carry)
{
    KILN_FOR_THREADS_2D(run, RUNS, k, RUN) {
        tile->sums[run][k] = (int32_t)(run * RUN + k) < n ? (ACCUMULATOR)in[run * RUN + k] : 0;
    }
    kiln_barrier();
    KILN_FOR_THREADS(run, RUNS) {
        ACCUMULATOR sum = 0;
        for (int k = 0; k < RUN; k++) {
            const ACCUMULATOR value = tile->sums[run][k];
            tile->sums[run][k] = sum;
            sum += value;
        }
        tile->sums[run][RUN] = sum;
    }
    return scan_runs(kiln, tile, carry);
}

static void write_tile(kiln_context kiln, const struct tile *tile, ACCUMULATOR *out, int32_t n,
                       ACCUMULATOR base, int inclusive)
{
    KILN_FOR_THREADS_2D(run, RUNS, k, RUN) {
        const ACCUMULATOR result = base + (tile->before[run] + tile->sums[run][k + inclusive]);
        if ((int32_t)(run * RUN + k) < n)
            out[run * RUN + k] = result;
    }
    kiln_barrier();
}

static ACCUMULATOR scan_run(const ELEMENT *in, ACCUMULATOR *out, int64_t n, ACCUMULATOR base,
                            ACCUMULATOR before, int inclusive)
{
    ACCUMULATOR sum = 0;
    for (int64_t i = 0; i < n; i++) {
        const ACCUMULATOR next = sum + (ACCUMULATOR)in[i];
        if (out)
            out[i] = base + (before + (inclusive ? next : sum));
        sum = next;
    }
    return sum;
}

#if KILN_ON_NATIVE && defined(__AVX2__) && (defined(__clang__) || __GNUC__ >= 12)
/* No compiler vectorises a running sum, so 32-bit integers get it by hand: each step adds the
 * vector to itself, moved up by 1, 2, 4 and 8 places. */
#ifdef __AVX512F__
#define WIDTH 16
#define FOUR(at) (at), (at) + 1, (at) + 2, (at) + 3
#define MOVE_UP(v, by)                                                                             \
    __builtin_shufflevector(zero, v, FOUR(16 - (by)), FOUR(20 - (by)), FOUR(24 - (by)),            \
                            FOUR(28 - (by)))
#else
#define WIDTH 8
#endif

typedef uint32_t row __attribute__((vector_size(4 * WIDTH)));

static row scan_row(row sums)
{
    const row zero = {0};
#if WIDTH == 16
    sums += MOVE_UP(sums, 1);
    sums += MOVE_UP(sums, 2);
    sums += MOVE_UP(sums, 4);
    return sums + MOVE_UP(sums, 8);
#else /* whose two halves are cheaper to shuffle apart */
    sums += __builtin_shufflevector(sums, zero, 8, 0, 1, 2, 12, 4, 5, 6);
    sums += __builtin_shufflevector(sums, zero, 8, 9, 0, 1, 12, 13, 4, 5);
    return sums + __builtin_shufflevector(sums, zero, 8, 9, 10, 11, 3, 3, 3, 3);
#endif
}

/* Returns how many it did, and adds them to *sum. */
static int64_t scan_vectors(const ELEMENT *in, ACCUMULATOR *out, int64_t n, ACCUMULATOR *sum,
                            int inclusive)
{
    if (sizeof(ELEMENT) != 4 || sizeof(ACCUMULATOR) != 4 || IS_REAL(ELEMENT))
        return 0;
    row carry = (row){0} + (uint32_t)*sum;
    int64_t at = 0;
    for (; at + WIDTH <= n; at += WIDTH) {
        row own;
        memcpy(&own, in + at, sizeof own);
        const row sums = scan_row(own), result = carry + (inclusive ? sums : sums - own);
        memcpy(out + at, &result, sizeof result);
        carry += sums[WIDTH - 1];
    }
    *sum = (ACCUMULATOR)carry[0];
    return at;
}
#else
#define scan_vectors(in, out, n, sum, inclusive) 0
#endif

static ACCUMULATOR scan_integers(const ELEMENT *in, ACCUMULATOR *out, int64_t n, ACCUMULATOR base,
                                 int inclusive)
{
    ACCUMULATOR sum = 0;
    if (!out) {
        for (int64_t i = 0; i < n; i++)
            sum += (ACCUMULATOR)in[i];
        return sum;
    }
    sum = base;
    const int64_t at = scan_vectors(in, out, n, &sum, inclusive);
    return sum - base + scan_run(in + at, out + at, n - at, sum, 0, inclusive);
}

/* The same sums for a block of one thread, to which the tile is only a detour. Integer sums do
 * not depend on their order, so they take one run. */
static ACCUMULATOR scan_serially(const ELEMENT *in, ACCUMULATOR *out, int64_t n, ACCUMULATOR base,
                                 int inclusive)
{
    if (!IS_REAL(ACCUMULATOR))
        return scan_integers(in, out, n, base, inclusive);
    ACCUMULATOR before = 0;
    int64_t at = 0;
    for (; at + RUN <= n; at += RUN)
        before += scan_run(in + at, out ? out + at : out, RUN, base, before, inclusive);
    return before + scan_run(in + at, out ? out + at : out, n - at, base, before, inclusive);
}

/* Returns the part's sum, and writes its results unless `out` is null. */
static ACCUMULATOR scan_part(kiln_context kiln, struct tile *tile, const struct split *split,
                             int64_t part, const ELEMENT *in, ACCUMULATOR *out, ACCUMULATOR base,
                             int inclusive)
{
    const int64_t start = part_start(split, part), end = start + part_length(split, part);
    if (kiln_thread_count() == 1)
        return scan_serially(in + start, out ? out + start : out, end - start, base, inclusive);
    ACCUMULATOR sum = 0;
    if (!out && is_order_free(kiln)) {
        KILN_FOR_THREADS(i, end - start) {
            sum += (ACCUMULATOR)in[start + i];
        }
        return (ACCUMULATOR)kiln_block_sum(sum);
    }
    for (int64_t at = start; at < end; at += TILE) {
        const int32_t n = (int32_t)lesser(TILE, end - at);
        sum = scan_tile(kiln, tile, in + at, n, sum);
        if (out)
            write_tile(kiln, tile, out + at, n, base, inclusive);
    }
    return sum;
}

/* Returns `base` plus parts[first..end-1]. */
static ACCUMULATOR add_parts(kiln_context kiln, const ACCUMULATOR *parts, int64_t first,
                             int64_t end, ACCUMULATOR base)
{
    if (is_order_free(kiln)) {
        ACCUMULATOR own = 0;
        KILN_FOR_THREADS(i, end - first) {
            own += parts[first + i];
        }
        return (ACCUMULATOR)(base + kiln_block_sum(own));
    }
    for (int64_t part = first; part < end; part++)
        base += parts[part];
    return base;
}

/* Without `parts`, one block goes through them all. */
static void scan_whole(kiln_context kiln, struct tile *tile, const ELEMENT *in,
                       const ACCUMULATOR *parts, ACCUMULATOR *out, int64_t n, int inclusive)
{
    const struct split split = split_input(n, GRAIN);
    ACCUMULATOR base = 0;
    int64_t added = 0;
    KILN_FOR_BLOCKS(first, parts ? split.parts : 1) {
        base = add_parts(kiln, parts, added, first, base);
        added = first;
        ACCUMULATOR before = base;
        for (int64_t part = first; part < (parts ? first + 1 : split.parts); part++)
            before += scan_part(kiln, tile, &split, part, in, out, before, inclusive);
    }
}

KILN_KERNEL(scan_parts, KILN_IN(ELEMENT, in), KILN_OUT(ACCUMULATOR, parts), KILN_VAL(int64_t, n))
{
    KILN_SHARED struct tile tile;
    if (!require_count(kiln, n))
        return;
    const struct split split = split_input(n, GRAIN);
    KILN_FOR_BLOCKS(part, split.parts) {
        const ACCUMULATOR sum = scan_part(kiln, &tile, &split, part, in, NULL, 0, 0);
        KILN_ONCE
        {
            parts[part] = sum;
        }
    }
}

KILN_KERNEL(exclusive_scan, KILN_IN(ELEMENT, in), KILN_IN(ACCUMULATOR, parts),
            KILN_OUT(ACCUMULATOR, out), KILN_VAL(int64_t, n))
{
    KILN_SHARED struct tile tile;
    if (require_count(kiln, n))
        scan_whole(kiln, &tile, in, parts, out, n, 0);
}

KILN_KERNEL(inclusive_scan, KILN_IN(ELEMENT, in), KILN_IN(ACCUMULATOR, parts),
            KILN_OUT(ACCUMULATOR, out), KILN_VAL(int64_t, n))
{
    KILN_SHARED struct tile tile;
    if (require_count(kiln, n))
        scan_whole(kiln, &tile, in, parts, out, n, 1);
}

/* A thread for each run. */
KILN_BOUNDS(scan_parts, RUNS, PARTS_PER_MULTIPROCESSOR, 0)
KILN_BOUNDS(exclusive_scan, RUNS, PARTS_PER_MULTIPROCESSOR, 0)
KILN_BOUNDS(inclusive_scan, RUNS, PARTS_PER_MULTIPROCESSOR, 0)
