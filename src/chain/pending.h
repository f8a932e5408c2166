/* The work that a job has queued: which stream a transfer takes, and waiting for all of it. */
#ifndef KILN_CHAIN_PENDING_H
#define KILN_CHAIN_PENDING_H

#include "src/chain/side.h"

/* The stream for a transfer: stream 0 in a step, else the mover. */
kiln_status transfer_stream(kiln_job *job, kiln_side to, kiln_stream **out);

/* Notes that work was queued on transfer_stream(). */
kiln_status transfer_queued(kiln_job *job, kiln_side to);

/* Waits for all that the job has queued, in a step or outside one. */
kiln_status job_wait(kiln_job *job);

#endif
