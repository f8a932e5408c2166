/* With JOB_IN_HOOKS in the environment, the plugin runs the job while it is loaded and unloaded,
 * and sets that variable to what went wrong. */
#include "tests/guest/job.h"

#include <stdlib.h>

__attribute__((constructor, destructor)) static void run_under_the_loaders_lock(void)
{
    if (!getenv(JOB_IN_HOOKS))
        return;
    struct job job = {0};
    job_run(&job);
    setenv(JOB_IN_HOOKS, job.failure, 1);
}
