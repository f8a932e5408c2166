/* The flags that pick entries, for ls, why, export and import. */
#ifndef KILN_TOOLS_KILN_CACHE_FILTER_H
#define KILN_TOOLS_KILN_CACHE_FILTER_H

#include "tools/kiln/request.h"

#include <jansson.h>

#define FILTER_FLAGS (FLAG(KERNEL) | FLAG(FILE) | FLAG(VALUE) | FLAG(OLDER_THAN) | FLAG(NEWER_THAN))

struct filter {
    const struct request *request;
    double used_after, used_before; /* in seconds since the epoch */
};

kiln_status filter_read(struct filter *filter, struct request *request);

/* What a damaged entry no longer tells about itself does not rule it out. */
bool filter_passes(const struct filter *filter, const json_t *facts);

/* Names on standard error each --kernel, --file and --value that nothing in the array `all`
 * matches, with what would. */
void filter_warn_of_unmatched(const struct filter *filter, const json_t *all);

#endif
