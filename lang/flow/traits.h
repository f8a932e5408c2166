/* What a normalised function does, itself or through those that it calls. */
#ifndef KILN_LANG_FLOW_TRAITS_H
#define KILN_LANG_FLOW_TRAITS_H

#include "lang/lower/reach.h"

enum trait {
    TRAIT_THREADS = 1, /* it asks which thread runs it, shares work out, or meets other threads */
    TRAIT_BLOCK = 2,   /* it asks which block runs it, or names that in an error */
    TRAIT_COUNTS = 4,  /* running it twice shows: an atomic, or output */
    TRAIT_ALLOCATES = 8,
    TRAIT_STORES = 16, /* to memory that is not its own */
    TRAIT_WAITS = 32,  /* it may see what another thread does meanwhile, as a lock does */
    TRAIT_MEETS = 64   /* it has a barrier, a collective or a warp call */
};

/* Sets each function's `traits`, and its `weight`: how many statements it has with all inlined. */
void traits_find(const struct reach *reach);

/* Of an expression itself, and for a call those of the callee. */
unsigned traits_of(const struct expr *expr);

static inline bool action_needs_each_thread(const struct expr *action)
{
    return traits_of(action) & (TRAIT_THREADS | TRAIT_COUNTS | TRAIT_ALLOCATES);
}

#endif
