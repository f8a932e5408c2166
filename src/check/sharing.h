/* Which threads of a block set and use the locals that lang/check/suspects.h has picked, and so
 * whether one was taken for the block's. */
#ifndef KILN_CHECK_SHARING_H
#define KILN_CHECK_SHARING_H

#include "src/check/run.h"

/* Zeroed, it has seen none. */
struct sharing {
    struct list elements;
    struct map by_place; /* to an index of those, from 1 */
};

/* By the run's stamp. */
void sharing_note(struct sharing *sharing, struct run *run, enum check_sharing what, int variable,
                  int64_t offset, int64_t round);

/* At a block's end. */
void sharing_judge(struct sharing *sharing, struct run *run);
void sharing_free(struct sharing *sharing);

#endif
