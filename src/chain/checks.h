/* The refusals that several public calls share. `call` names the call, for the message. */
#ifndef KILN_CHAIN_CHECKS_H
#define KILN_CHAIN_CHECKS_H

#include "src/chain/side.h"

/* The job whose step function this thread is in, or null. */
extern _Thread_local kiln_job *running_job;

/* Refuses a call from one of the pipeline's own steps, or from a forked child. */
kiln_status pipeline_check(const kiln_pipeline *pipeline, const char *call);

/* Refuses a job that is in none of `phases`, which has a bit for each. */
kiln_status job_check_phase(const kiln_job *job, const char *call, unsigned phases);

/* Refuses a job that is released or, but for its own step, in flight. */
kiln_status job_check(kiln_job *job, const char *call);

/* Refuses a call from anywhere but the job's running step. */
kiln_status step_check(const kiln_job *job, const char *call);

/* Refuses an instance that the pipeline does not have. */
kiln_status instance_check(const kiln_pipeline *pipeline, const kiln_processor *processor,
                           size_t index, const char *call);

kiln_status access_check(kiln_access access);
kiln_status scale_check(double factor);

#endif
