/* Whether an op may touch an address of the device's or of the host's. */
#ifndef KILN_CHECK_PLACE_H
#define KILN_CHECK_PLACE_H

#include "src/check/run.h"

/* For an address in the arena. Even where something is wrong it sets the area, if one is near. */
enum hazard_kind place_find_buffer(const struct run *run, uintptr_t address, size_t bytes,
                                   struct area **area);

/* For a kernel, at any other. It gives the page where the access starts. */
enum hazard_kind place_find_host(struct run *run, struct extent access, struct host_page *out);

/* Call it before the op touches host memory. False if the host has taken that back. */
bool place_claim_host(struct run *run, struct extent extent);

#endif
