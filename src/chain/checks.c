#include "src/chain/checks.h"

#include "src/chain/pipeline.h"

#define MAX_FACTOR 1e9

_Thread_local kiln_job *running_job;

kiln_status pipeline_check(const kiln_pipeline *pipeline, const char *call)
{
    if (!pipeline)
        return FAIL(KILN_ERR_INVALID, "%s: `pipeline` is null", call);
    if (running_job && running_job->pipeline == pipeline)
        return FAIL(KILN_ERR_INVALID, "%s cannot be called from a step", call);
    /* Any call on an inherited device fails, and a forked child has no thread to wait for. */
    return kiln_device_stat(pipeline->devices[DEVICE], "threads", &(int64_t){0});
}

kiln_status job_check_phase(const kiln_job *job, const char *call, unsigned phases)
{
    static const char *const states[] = {[PHASE_FREE] = "is released",
                                         [PHASE_OPEN] = "is not submitted",
                                         [PHASE_FLYING] = "is in flight: collect it first",
                                         [PHASE_COLLECTED] = "is already collected"};
    if (!job)
        return FAIL(KILN_ERR_INVALID, "%s: `job` is null", call);
    TRY(pipeline_check(job->pipeline, call));
    if (!(ON(job->phase) & phases))
        return FAIL(KILN_ERR_INVALID, "%s: the job %s", call, states[job->phase]);
    return KILN_OK;
}

kiln_status job_check(kiln_job *job, const char *call)
{
    if (job && job == running_job)
        return KILN_OK;
    return job_check_phase(job, call, ON(PHASE_OPEN) | ON(PHASE_COLLECTED));
}

kiln_status step_check(const kiln_job *job, const char *call)
{
    if (!job)
        return FAIL(KILN_ERR_INVALID, "%s: `job` is null", call);
    if (job != running_job)
        return FAIL(KILN_ERR_INVALID, "%s is for the job's running step, on its thread", call);
    return KILN_OK;
}

kiln_status instance_check(const kiln_pipeline *pipeline, const kiln_processor *processor,
                           size_t index, const char *call)
{
    if (!processor)
        return FAIL(KILN_ERR_INVALID, "%s: `processor` is null", call);
    if (processor->pipeline != pipeline)
        return FAIL(KILN_ERR_INVALID, "%s: processor `%s` belongs to another pipeline", call,
                    processor->name);
    if (index >= processor->count)
        return FAIL(KILN_ERR_INVALID, "%s: processor `%s` has instances 0 to %zu, not %zu", call,
                    processor->name, processor->count - 1, index);
    return KILN_OK;
}

kiln_status access_check(kiln_access access)
{
    if (access == KILN_READ || access == KILN_WRITE || access == KILN_READ_WRITE)
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "access is KILN_READ, KILN_WRITE or KILN_READ_WRITE, not %d",
                (int)access);
}

kiln_status scale_check(double factor)
{
    if (factor > 0 && factor <= MAX_FACTOR)
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "a scale factor is above 0 and at most 1e9, not %g", factor);
}
