/* What prune and clear share. */
#ifndef KILN_TOOLS_KILN_CACHE_REMOVAL_H
#define KILN_TOOLS_KILN_CACHE_REMOVAL_H

#include "tools/kiln/cache/catalog.h"

/* Prunes, and reports what went and what stays, also if some file could not be removed. */
kiln_status removal_perform(const struct request *request, const struct disk_cache *cache,
                            struct disk_cache_pruning pruning);

#endif
