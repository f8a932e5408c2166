#include "src/chain/contents.h"

#include "src/chain/declarations.h"
#include "src/chain/holding.h"
#include "src/chain/layout.h"
#include "src/chain/pending.h"
#include "src/chain/pipeline.h"
#include "src/chain/timer.h"

#include <string.h>

/* Ends the member of the group that has the buffer, and gives that to `holding`. */
static kiln_status take_over_group(kiln_job *job, struct holding *holding)
{
    kiln_pipeline *pipeline = job->pipeline;
    kiln_resource *resource = holding->resource;
    for (size_t i = 0; i < pipeline->resources.count && *resource->group; i++) {
        const kiln_resource *member = pipeline->resources.items[i];
        if (member == resource || holding->index >= member->processor->count ||
            strcmp(member->group, resource->group) != 0)
            continue;
        struct holding *before = holding_of(job, member, holding->index);
        if (!before->laid_out)
            continue;
        if (job->step && step_access(job->step, member))
            return holding_blame(
                holding, FAIL(KILN_ERR_INVALID, "the step's `%s` has its buffer", member->name));
        TRY(job->step ? KILN_OK : job_wait(job));
        for (kiln_side side = 0; side < SIDES && !pipeline->keep_all; side++)
            pool_hand_over(&pipeline->pools[side], &before->blocks[side], &holding->blocks[side],
                           &resource->usage[side]);
        holding_end(job, before);
    }
    return KILN_OK;
}

static kiln_status start_life(kiln_job *job, struct holding *holding)
{
    holding->scope = job->step ? job->step->scope : 0;
    if (holding->resource->lifetime == LIFETIME_STACK && holding->scope == 0)
        return holding_blame(holding,
                             FAIL(KILN_ERR_INVALID, "it is on the stack, and no tag is open"));
    TRY(holding_lay_out(job, holding));
    return take_over_group(job, holding);
}

static kiln_status check_attachment(const struct holding *holding)
{
    if (!holding->attached.memory)
        return FAIL(KILN_ERR_INVALID, "it is external, and kiln_job_attach() gave it no memory");
    if (holding->attached.bytes < holding->bytes)
        return FAIL(KILN_ERR_INVALID, "it needs %zu bytes, and the attached memory has %zu",
                    holding->bytes, holding->attached.bytes);
    return KILN_OK;
}

/* Fills with zeros, or else with poison. */
static kiln_status fill(kiln_job *job, struct holding *holding, kiln_side side, bool zeros)
{
    char *memory = holding->memory[side];
    const size_t bytes = holding->bytes;
    if (side == HOST) {
        memset(memory, zeros ? 0 : POISON_BYTE, bytes);
        return KILN_OK;
    }
    kiln_stream *stream = NULL;
    TRY(transfer_stream(job, DEVICE, &stream));
    kiln_status status = zeros ? kiln_zero(stream, memory, bytes) : KILN_OK;
    for (size_t at = 0; !zeros && at < bytes && status == KILN_OK; at += POISON_BYTES)
        status = kiln_copy_to_device(stream, memory + at, job->pipeline->poison,
                                     MIN(POISON_BYTES, bytes - at));
    TRY(transfer_queued(job, DEVICE));
    return status;
}

kiln_status holding_place(kiln_job *job, struct holding *holding, kiln_side side)
{
    kiln_resource *resource = holding->resource;
    if (holding->ended && job->step)
        holding_release(holding);
    if (!holding->laid_out)
        TRY(start_life(job, holding));
    if (resource->kind == KIND_EXTERNAL) {
        TRY(holding_blame(holding, check_attachment(holding)));
        holding->memory[holding->attached.side] = holding->attached.memory;
    }
    if (holding->memory[side])
        return KILN_OK;
    TRY(holding_blame(holding, pool_take(&job->pipeline->pools[side], &holding->blocks[side],
                                         holding->bytes, &resource->usage[side])));
    holding->memory[side] = holding->blocks[side].start;
    for (size_t i = 0; side == DEVICE && i < holding->array_count; i++)
        TRY(kiln_mark_buffer(job->pipeline->pools[side].device,
                             holding->blocks[side].start + holding->arrays[i].offset,
                             holding->arrays[i].bytes));
    return job->pipeline->debug >= DEBUG_POISON ? fill(job, holding, side, false) : KILN_OK;
}

/* ---- Contents ---- */

kiln_status holding_copy(kiln_job *job, struct holding *holding, kiln_side to, kiln_stream *stream,
                         size_t offset, size_t bytes)
{
    if (bytes == 0)
        return KILN_OK;
    char *host = holding->memory[HOST] + offset;
    char *device = holding->memory[DEVICE] + offset;
    const struct work work = {holding->resource->rows[to], bytes, DEVICE, stream};
    TRY(work_begin(job, &work));
    TRY(holding_blame(holding, to == HOST ? kiln_copy_to_host(stream, host, device, bytes)
                                          : kiln_copy_to_device(stream, device, host, bytes)));
    const kiln_status status = work_end(job, &work);
    TRY(transfer_queued(job, to));
    job->tallies[ROW_TOTAL].bytes += bytes;
    if (job->step)
        job->tallies[job->step->row].bytes += bytes;
    return status == KILN_OK && job->pipeline->debug >= DEBUG_SYNC ? job_wait(job) : status;
}

kiln_status holding_ready(kiln_job *job, struct holding *holding, kiln_side side, unsigned access)
{
    const kiln_resource *resource = holding->resource;
    const bool blank = !holding->valid || (holding->ended && job->step);
    if (blank && access & KILN_READ && !resource->zero && resource->kind != KIND_EXTERNAL)
        return holding_blame(holding, FAIL(KILN_ERR_INVALID, "it is read, but %s",
                                           holding->written ? "its scope or its turn in its "
                                                              "group has ended"
                                                            : "nothing has written it"));
    TRY(holding_place(job, holding, side));
    if (blank && resource->zero) {
        TRY(fill(job, holding, side, true));
        holding->valid = ON(side);
    }
    holding->consumed |= job->step && access & KILN_READ && !holding->written;
    return KILN_OK;
}

kiln_status holding_move(kiln_job *job, struct holding *holding, kiln_side to)
{
    if (holding->valid != ON(OTHER(to)))
        return KILN_OK;
    TRY(holding_place(job, holding, to));
    kiln_stream *stream = NULL;
    TRY(transfer_stream(job, to, &stream));
    TRY(holding_copy(job, holding, to, stream, 0, holding->bytes));
    holding->valid |= ON(to);
    return KILN_OK;
}
