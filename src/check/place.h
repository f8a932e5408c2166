/* What lies at an address, and whether a kernel may touch it. */
#ifndef KILN_CHECK_PLACE_H
#define KILN_CHECK_PLACE_H

#include "src/check/run.h"

/* What is wrong with an access by the kernel. Even then it sets the area, if one is near. */
enum hazard_kind place_find(struct run *run, uintptr_t address, size_t bytes, bool writes,
                            struct place *place);

/* The same for any op, at an address in the arena. */
enum hazard_kind place_find_buffer(const struct run *run, uintptr_t address, size_t bytes,
                                   struct area **area);

/* Call it before the op touches host memory. False if the host has taken that back. */
bool place_claim_host(struct run *run, struct extent extent);

#endif
