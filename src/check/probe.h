/* Finds out through which argument a kernel reaches memory, where arguments share an allocation,
 * or a KILN_IN points into registered memory, whose areas are not any one argument's.
 *
 * An address does not tell. So the launch is first rehearsed with a *view* for each argument: a
 * copy of its memory at other addresses. While the kernel keeps the rules, that changes nothing
 * that it computes, unless it compares or stores those addresses. The rehearsal leaves no trace,
 * and ends at the first broken rule. */
#ifndef KILN_CHECK_PROBE_H
#define KILN_CHECK_PROBE_H

#include "src/check/run.h"

/* Sets `suspicion`, if the kernel breaks a rule that an address alone does not show. */
void probe_arguments(struct run *run);

#endif
