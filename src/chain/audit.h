/* A step that writes what it has declared as KILN_READ leaves the other side's copy stale, which
 * nothing else would show. So where that copy will be used, the two are compared after the first
 * event in which the step has them both. */
#ifndef KILN_CHAIN_AUDIT_H
#define KILN_CHAIN_AUDIT_H

#include "src/chain/side.h"

/* For the running step, once its work is over. */
kiln_status audit_reads(kiln_job *job);

#endif
