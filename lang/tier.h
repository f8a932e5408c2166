/* What a source is read for. */
#ifndef KILN_LANG_TIER_H
#define KILN_LANG_TIER_H

/* It says which of KILN_ON_TCC, KILN_ON_NATIVE and KILN_ON_GPU is 1. Ahead of time, none is. */
enum tier { TIER_AHEAD, TIER_TCC, TIER_NATIVE, TIER_GPU, TIER_COUNT };

#endif
