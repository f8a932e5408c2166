/* Which stream a transfer takes, what a bulk transfer moves, and waiting for both. */
#include "src/chain/model.h"

kiln_status transfer_stream(kiln_job *job, kiln_side to, kiln_stream **out)
{
    *out = job->pipeline->movers[to];
    return job->step ? lanes_stream(job->pipeline, DEVICE, 0, out) : KILN_OK;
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
        lanes_sync(job->pipeline, &job->failure);
        if (job->pipeline->lanes.busy == 0)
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

/* Whether a step still to come reads the present contents on the device. */
static bool device_will_read(const kiln_job *job, const kiln_resource *resource)
{
    for (size_t i = job->next_step; i < job->end_step; i++) {
        const kiln_step *step = job->pipeline->order[i];
        const unsigned access = step_access(step, resource);
        if (access & KILN_READ && step->side == DEVICE)
            return true;
        if (access & KILN_WRITE && step != job->step)
            return false;
    }
    return false;
}

static bool is_due(const kiln_job *job, const struct holding *holding, kiln_side to)
{
    const int kind = holding->resource->kind;
    if (holding->valid != ON(OTHER(to)) || kind == KIND_HOST || kind == KIND_CUSTOM)
        return false;
    if (job->pipeline->keep_all)
        return !(holding->ended && job->step);
    if (kind == KIND_EXTERNAL && holding->attached.side == to)
        return true;
    if (to == HOST)
        return kind == KIND_OUTPUT;
    return (kind == KIND_INPUT || kind == KIND_EXTERNAL) &&
           device_will_read(job, holding->resource);
}

kiln_status transfer_in_bulk(kiln_job *job, const kiln_processor *processor, kiln_side to)
{
    for (size_t i = 0; i < job->pipeline->holding_count && !job->pipeline->unified; i++) {
        struct holding *holding = &job->holdings[i];
        if ((!processor || holding->resource->processor == processor) && is_due(job, holding, to))
            TRY(holding_move(job, holding, to));
    }
    return KILN_OK;
}

kiln_status transfer_results(kiln_job *job)
{
    TRY(transfer_in_bulk(job, NULL, HOST));
    for (size_t i = 0; i < job->pipeline->holding_count; i++)
        if (job->holdings[i].attached.memory)
            TRY(holding_move(job, &job->holdings[i], job->holdings[i].attached.side));
    return KILN_OK;
}
