/* The thread that runs the jobs' steps in order, while the caller's fills and reads other jobs. */
#ifndef KILN_CHAIN_RUNNER_H
#define KILN_CHAIN_RUNNER_H

#include "src/chain/side.h"

kiln_status runner_start(kiln_pipeline *pipeline);
void runner_stop(kiln_pipeline *pipeline);

/* Queues the job by its serial or, at depth 1, runs it. */
void runner_submit(kiln_job *job);

/* Lifts the block of every collected job, and waits until this one's result is known. */
void runner_await_result(kiln_job *job);

/* Takes the job out of the queue, or waits until none of its steps' work is left. */
void runner_withdraw(kiln_job *job);

/* Lets the jobs behind a failed one run. */
void runner_unblock(kiln_job *job);

#endif
