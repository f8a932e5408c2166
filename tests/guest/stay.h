/* The job of job.h, in a test. */
#ifndef KILN_TESTS_GUEST_STAY_H
#define KILN_TESTS_GUEST_STAY_H

#include "tests/guest/job.h"
#include "tests/support/rig.h"

/* Writes the job's header, and collects the log. The compiler that it selects builds once. From
 * then on it hands out that build, and fails if its source is not the same. */
void stay_prepare(void);

/* Fails the test if the job failed. */
void stay_run(struct job *job);

/* So that the next job compiles again. */
void stay_empty_cache(void);

#endif
