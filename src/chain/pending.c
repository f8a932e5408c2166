#include "src/chain/pending.h"

#include "src/chain/failure.h"
#include "src/chain/pipeline.h"
#include "src/chain/streams.h"
#include "src/chain/timer.h"

kiln_status transfer_stream(kiln_job *job, kiln_side to, kiln_stream **out)
{
    *out = job->pipeline->movers[to];
    return job->step ? streams_get(job->pipeline, DEVICE, 0, out) : KILN_OK;
}

kiln_status transfer_queued(kiln_job *job, kiln_side to)
{
    if (job->step)
        return KILN_OK;
    job->moving[to] = true;
    const kiln_status status = kiln_event_record(job->moved[to], job->pipeline->movers[to]);
    if (status == KILN_OK)
        return KILN_OK;
    /* With no record to wait for, the job could give its memory away while the work uses it. */
    const struct error_state cause = error_set_aside();
    while (kiln_stream_sync(job->pipeline->movers[to]) == KILN_ERR_TIMEOUT)
        continue;
    error_restore(cause);
    return status;
}

kiln_status job_wait(kiln_job *job)
{
    if (job->step) {
        streams_sync(job->pipeline, &job->failure);
        if (job->pipeline->streams.busy == 0)
            timers_read(job);
        return failure_report(&job->failure);
    }
    for (kiln_side side = 0; side < SIDES; side++) {
        if (job->moving[side])
            TRY(kiln_event_sync(job->moved[side]));
        job->moving[side] = false;
    }
    timers_read(job);
    if (job->phase == PHASE_COLLECTED)
        timers_flush(job);
    return KILN_OK;
}
