/* Linux allows a process vm.max_map_count mappings, 65,530 by default, and each piece of loaded
 * code takes a few. Without any left, the application could start no thread. So Kiln counts those
 * of its code, over all devices. */
#ifndef KILN_BASE_MAPPINGS_H
#define KILN_BASE_MAPPINGS_H

#include <kiln.h>

/* Counts mappings that are about to be made. Past 7/8 of the limit it is KILN_ERR_NO_MEMORY. */
kiln_status mappings_take(size_t count);
void mappings_give_back(size_t count);

/* Whether a cache whose code has `held` mappings must give some up. Caches keep to half of the
 * limit, and each to half of what the rest leave of that, so a later one always finds room. */
bool mappings_exceed_share(size_t held);

#endif
