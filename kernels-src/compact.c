/* Copies the elements whose flag is not zero, in order: compact_parts, and then compact. */
#include <kiln/kernel.h>

#ifdef WORDS /* kiln_compact() copies elements of any size */
struct words {
    WORD at[WORDS];
};
#define ELEMENT struct words
#endif

#include "parts.h"
#include "raise.h"
#include "types.h"

#ifndef FLAG
#define FLAG uint8_t
#endif

#define TILE 2048

/* Returns how many of the n <= TILE elements it kept. */
static int32_t compact_tile(kiln_context kiln, uint16_t *sources, const ELEMENT *in,
                            const FLAG *flags, ELEMENT *out, int32_t n)
{
    /* Each thread lists the flagged elements of one contiguous share. */
    const int32_t share = (n + kiln_thread_count() - 1) / kiln_thread_count();
    const int32_t first = kiln_thread_id() * share, end = (int32_t)lesser(n, first + share);
    int32_t own = 0;
    for (int64_t i = first; i < end; i++)
        own += flags[i] != 0;
    const int32_t before = kiln_block_scan(own), kept = kiln_block_sum(own);
    /* No branch on the flags, which a CPU would mispredict: the next element overwrites an
     * unflagged one, and the loop ends on a flagged one. */
    for (int64_t i = first, at = before; at < before + own; i++) {
        sources[at] = (uint16_t)i;
        at += flags[i] != 0;
    }
    kiln_barrier();
    KILN_FOR_THREADS(at, kept) {
        out[at] = in[sources[at]];
    }
    kiln_barrier();
    return kept;
}

static int64_t compact_range(kiln_context kiln, uint16_t *sources, const ELEMENT *in,
                             const FLAG *flags, ELEMENT *out, int64_t n)
{
    int64_t kept = 0;
    if (!KILN_ON_GPU) { /* the same trick with no list in between, which is quicker on a CPU */
        KILN_ONCE
        {
            int64_t end = n;
            while (end > 0 && flags[end - 1] == 0)
                end--;
            for (int64_t i = 0; i < end; i++) {
                out[kept] = in[i];
                kept += flags[i] != 0;
            }
        }
        return kiln_block_broadcast(kept, 0);
    }
    for (int64_t at = 0; at < n; at += TILE)
        kept += compact_tile(kiln, sources, in + at, flags + at, out + kept,
                             (int32_t)lesser(TILE, n - at));
    return kept;
}

/* Unsigned, because a scratch that was never filled may hold anything. */
static uint64_t sum_counts(kiln_context kiln, const int64_t *parts, int64_t n)
{
    uint64_t own = 0;
    KILN_FOR_THREADS(part, n) {
        own += (uint64_t)parts[part];
    }
    return kiln_block_sum(own);
}

KILN_KERNEL(compact_parts, KILN_IN(FLAG, flags), KILN_OUT(int64_t, parts), KILN_VAL(int64_t, n))
{
    if (!require_count(kiln, n))
        return;
    const struct split split = split_input(n, GRAIN);
    KILN_FOR_BLOCKS(part, split.parts) {
        const int64_t start = part_start(&split, part);
        int32_t own = 0;
        KILN_FOR_THREADS(i, part_length(&split, part)) {
            own += flags[start + i] != 0;
        }
        const int32_t kept = kiln_block_sum(own);
        KILN_ONCE
        {
            parts[part] = kept;
        }
    }
}

KILN_KERNEL(compact, KILN_IN(ELEMENT, in), KILN_IN(FLAG, flags), KILN_IN(int64_t, parts),
            KILN_OUT(ELEMENT, out), KILN_OUT(int64_t, count), KILN_VAL(int64_t, n))
{
    KILN_SHARED uint16_t sources[TILE];
    if (!require_count(kiln, n))
        return;
    const struct split split = split_input(n, GRAIN);
    if (kiln_block_id() == 0) {
        const int64_t total = parts ? (int64_t)sum_counts(kiln, parts, split.parts)
                                    : compact_range(kiln, sources, in, flags, out, n);
        KILN_ONCE
        {
            *count = total;
        }
    }
    if (!parts)
        return;
    KILN_FOR_BLOCKS(part, split.parts) {
        const int64_t start = part_start(&split, part);
        const uint64_t before = sum_counts(kiln, parts, part);
        if (before > (uint64_t)start)
            continue; /* an earlier count is wrong, and the first such part raises */
        const int64_t kept = compact_range(kiln, sources, in + start, flags + start, out + before,
                                           part_length(&split, part));
        KILN_ONCE
        {
            if (kept != parts[part])
                kiln_raise(RAISE_PARTS, part, parts[part], kept);
        }
    }
}

KILN_BOUNDS(compact_parts, 0, PARTS_PER_MULTIPROCESSOR, 0)
KILN_BOUNDS(compact, 0, PARTS_PER_MULTIPROCESSOR, 0)
