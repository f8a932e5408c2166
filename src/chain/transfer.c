#include "src/chain/transfer.h"

#include "src/chain/contents.h"
#include "src/chain/declarations.h"
#include "src/chain/pipeline.h"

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
