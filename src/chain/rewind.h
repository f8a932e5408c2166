/* Preparing a retry: only what the caller filled or attached is kept. */
#ifndef KILN_CHAIN_REWIND_H
#define KILN_CHAIN_REWIND_H

#include "src/chain/side.h"

kiln_status job_check_rewind(const kiln_job *job);

/* Puts a job that is at rest back to how it was submitted, at its present scale. */
kiln_status job_rewind(kiln_job *job);

#endif
