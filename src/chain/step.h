/* Running a job's steps, and the calls that a step function makes. */
#ifndef KILN_CHAIN_STEP_H
#define KILN_CHAIN_STEP_H

#include "src/chain/side.h"

/* The current stream, with the step's resources ready for work on it. */
kiln_status step_stream(kiln_job *job, kiln_stream **out);

/* Runs the steps that are left, and keeps any failure in the job. */
void job_run(kiln_job *job);

#endif
