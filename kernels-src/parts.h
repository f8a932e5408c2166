/* The split of an input into contiguous parts, each of them one block's job. It depends on the
 * count alone, so neither the scratch nor the order of a sum depends on the grid. */
#ifndef KILN_LIBRARY_PARTS_H
#define KILN_LIBRARY_PARTS_H

#include <stdint.h>

/* Users size their scratch by the first, and both decide the bits of float sums. */
#define MAX_PARTS 1024 /* enough blocks to fill a large GPU */
#define GRAIN 8192     /* enough elements to pay for what a part costs by itself */

/* For KILN_BOUNDS: with no limit, a large `items` would start blocks that have no part. */
#define PARTS_PER_MULTIPROCESSOR 8

struct split {
    int64_t n, parts, part_size;
};

static inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* All parts but the last hold a multiple of `grain` elements. */
static inline struct split split_input(int64_t n, int64_t grain)
{
    const int64_t size = (n > 0 ? (n - 1) / (grain * MAX_PARTS) + 1 : 1) * grain;
    const struct split split = {n, (n + size - 1) / size, size};
    return split;
}

static inline int64_t part_start(const struct split *split, int64_t part)
{
    return part * split->part_size;
}

static inline int64_t part_length(const struct split *split, int64_t part)
{
    return lesser(split->part_size, split->n - part_start(split, part));
}

#endif
