/* What differs between two descriptions of a build: entries' metadata, or notes of misses. */
#ifndef KILN_TOOLS_KILN_CACHE_DIFFERENCE_H
#define KILN_TOOLS_KILN_CACHE_DIFFERENCE_H

#include <jansson.h>
#include <stdbool.h>

/* Whether they are one kernel: of the same name, in a file of the same name or the same text. */
bool difference_is_meaningful(const json_t *before, const json_t *after);

/* How many things differ. It is quick, for finding the nearest of many. */
size_t difference_count(const json_t *before, const json_t *after);

/* An array of phrases such as "radius 2 → 3". The keys must differ, so it is never empty. */
json_t *difference_describe(const json_t *before, const json_t *after);

#endif
