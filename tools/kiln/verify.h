/* `kiln run --verify`: every tier must give the bits that the run gave. */
#ifndef KILN_TOOLS_KILN_VERIFY_H
#define KILN_TOOLS_KILN_VERIFY_H

#include "tools/kiln/job.h"

#define TIER_COUNT (KILN_TIER_NATIVE + 1)

struct verdict {
    bool agreed[TIER_COUNT];
    struct outcome unable[TIER_COUNT]; /* why a tier could not run */
};

/* Compares each tier with the results in the job's bindings, which `lap` gave. Only a library
 * program has an `aot` tier. It fails at the first difference, or if fewer than two tiers run. */
kiln_status verify_tiers(struct job *job, const struct lap *lap, struct verdict *verdict);
void verdict_free(struct verdict *verdict);

#endif
