/* Copying entries from one cache to another, which export and import both are. */
#ifndef KILN_TOOLS_KILN_CACHE_TRANSFER_H
#define KILN_TOOLS_KILN_CACHE_TRANSFER_H

#include "tools/kiln/cache/catalog.h"
#include "tools/kiln/cache/filter.h"

#define TRANSFER_FLAGS (CACHE_FLAGS | FILTER_FLAGS)

enum transfer_way { TRANSFER_EXPORT, TRANSFER_IMPORT };

/* Copies the entries that pass the request's filters between the cache and the operand, and
 * reports. It fails unless all of them are in place at the end. */
kiln_status transfer_perform(struct request *request, enum transfer_way way);

#endif
