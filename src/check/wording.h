/* A hazard as a finding: in words, and as JSON. */
#ifndef KILN_CHECK_WORDING_H
#define KILN_CHECK_WORDING_H

#include "src/check/findings.h"
#include "src/check/hazard.h"

const char *wording_cure(enum hazard_kind kind);
void wording_add(const struct hazard *hazard, struct findings *findings);

#endif
