/* Which setting to try next. Most are near the best so far, and the rest come from a walk that
 * reaches every setting once, in a scattered order. So a search that is cut short has spent its
 * time well, and one that is not has tried everything. */
#ifndef KILN_TOOLS_KILN_TUNE_SEARCH_H
#define KILN_TOOLS_KILN_TUNE_SEARCH_H

#include "tools/kiln/tune/trials.h"

struct search {
    struct trials *trials;
    uint64_t size;   /* of the space; 0 if it is too large to walk, and is drawn from at random */
    uint64_t stride; /* it has no factor in common with the size */
    uint64_t place, steps;
    uint64_t draws; /* of random numbers */
};

struct search search_begin(struct trials *trials);

/* Adds up to `wanted` new trials, and puts them in `out`. Where --where allows few settings it may
 * find none, since it returns within a tenth of a second. */
kiln_status search_propose(struct search *search, struct trial **out, size_t wanted, size_t *count);

static inline bool search_is_exhausted(const struct search *search)
{
    return search->size > 0 && search->steps == search->size;
}

#endif
