/* What `kiln run` shows: the times and tiers, and the values that were asked for. */
#ifndef KILN_TOOLS_KILN_SUMMARY_H
#define KILN_TOOLS_KILN_SUMMARY_H

#include "tools/kiln/verify.h"

#include <stdio.h>

struct summary {
    const char *file, *device;
    int64_t threads, blocks, compile_nanoseconds;
    int block_size;   /* of a CUDA kernel; else 0 */
    struct lap *laps; /* printing reorders those that ran on the same tiers */
    size_t lap_count;
    bool from_disk, verified;
    struct verdict verdict;
};

void summary_print(struct summary *summary, const struct bindings *bindings, FILE *out);
kiln_status summary_print_values(const struct bindings *bindings, const struct words *names);
json_t *summary_values_to_json(const struct bindings *bindings, const struct words *names);

/* Both of those, as one object. */
kiln_status summary_print_json(struct summary *summary, const struct bindings *bindings,
                               const struct words *names);

#endif
