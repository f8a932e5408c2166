/* Counting hazards, and putting them into words. */
#ifndef KILN_CHECK_REPORT_H
#define KILN_CHECK_REPORT_H

#include "src/check/run.h"

/* A hazard whose `now` is the access that is being checked. */
struct hazard report_describe(const struct run *run, enum hazard_kind kind, const struct area *area,
                              uintptr_t address, size_t bytes, enum way way);

/* Returns the hazard that counts it, or null. */
struct hazard *report_add(struct run *run, struct hazard hazard);

/* Turns the hazards into findings. */
void report_hazards(struct run *run);

#endif
