/* Memory straight from the system. */
#ifndef KILN_BASE_PAGES_H
#define KILN_BASE_PAGES_H

#include "base/common.h"

#define HUGE_PAGE_BYTES (2 * MIB)

/* What a mapping of `bytes` takes. */
size_t pages_round_up(size_t bytes);

/* Zeros to read and write, or NULL. `flags` may add to mmap's: MAP_NORESERVE, say. */
void *pages_map(size_t bytes, int flags);

/* Ends any mapping, or does nothing with NULL. */
void pages_unmap(void *start, size_t bytes);

#endif
