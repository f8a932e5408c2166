/* The cache folders that a command works on. Finding one creates nothing. */
#ifndef KILN_CLI_CACHE_PLACE_H
#define KILN_CLI_CACHE_PLACE_H

#include "cache/disk_cache.h"

/* The cache that a device with these options would use, or the reason why it would use none. The
 * caller frees `cache->folder`, after a failure too. */
kiln_status place_find(const char *const *options, struct disk_cache *cache);

#endif
