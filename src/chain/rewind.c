#include "src/chain/rewind.h"

#include "src/chain/contents.h"
#include "src/chain/declarations.h"
#include "src/chain/holding.h"
#include "src/chain/pipeline.h"

#include <string.h>

/* Such a step would count the event twice. */
static kiln_status check_step_repeats(const kiln_step *step)
{
    for (size_t i = 0; i < step->uses.count; i++) {
        const struct use *use = step->uses.items[i];
        if (use->resource->lifetime == LIFETIME_PERMANENT && use->access == KILN_READ_WRITE)
            return FAIL(KILN_ERR_INVALID,
                        "kiln_job_retry: step `%s` has changed the permanent `%s`, and would do so "
                        "again: change it after the last step that can fail",
                        step->name, use->resource->name);
    }
    return KILN_OK;
}

kiln_status job_check_rewind(const kiln_job *job)
{
    for (size_t i = job->first_step; i < job->next_step; i++)
        TRY(check_step_repeats(job->pipeline->order[i]));
    for (size_t i = 0; i < job->pipeline->holding_count; i++) {
        const struct holding *holding = &job->holdings[i];
        if (holding->given && holding->consumed && holding->written)
            return FAIL(KILN_ERR_INVALID,
                        "kiln_job_retry: a step has overwritten `%s`: map it with KILN_WRITE and "
                        "fill it again, or attach it again",
                        holding->resource->name);
    }
    return KILN_OK;
}

/* Moves the contents into a layout at the new scale. Left at its old size, the resource would be
 * overrun by kernels that share its capacity with one that has grown. */
static kiln_status rescale(kiln_job *job, struct holding *holding)
{
    struct pool *pool = &job->pipeline->pools[HOST];
    struct array old[MAX_ARRAYS];
    const size_t count = holding->array_count;
    for (size_t i = 0; i < count; i++)
        old[i] = holding->arrays[i];
    struct block contents = {0};
    pool_hand_over(pool, &holding->blocks[HOST], &contents, &holding->resource->usage[HOST]);
    holding_release(holding);
    const kiln_status status = holding_ready(job, holding, HOST, KILN_WRITE);
    for (size_t i = 0; status == KILN_OK && i < MIN(count, holding->array_count); i++)
        memcpy(holding->memory[HOST] + holding->arrays[i].offset, contents.start + old[i].offset,
               MIN(old[i].bytes, holding->arrays[i].bytes));
    pool_give(pool, &contents);
    if (status == KILN_OK)
        holding->valid = ON(HOST);
    else
        holding->consumed = holding->written = true; /* lost, so the caller must fill it again */
    return status;
}

static kiln_status rewind_holding(kiln_job *job, struct holding *holding)
{
    const bool external = holding->given && holding->attached.memory;
    const bool filled = holding->given && !holding->written && holding->valid & ON(HOST);
    holding->consumed = holding->written = false;
    if (filled && !external)
        return holding->scaled ? rescale(job, holding) : KILN_OK;
    holding_release(holding);
    if (!external) {
        holding->attached.memory = NULL;
        holding->given = false;
        return KILN_OK;
    }
    holding->valid = ON(holding->attached.side);
    return holding_place(job, holding, holding->attached.side);
}

kiln_status job_rewind(kiln_job *job)
{
    const kiln_pipeline *pipeline = job->pipeline;
    for (size_t i = 0; i < pipeline->processors.count; i++) {
        const kiln_processor *processor = pipeline->processors.items[i];
        for (size_t index = 0; index < processor->count; index++)
            memcpy(job->instances[processor->first + index],
                   image_instance(job->submitted, processor, index), processor->bytes);
    }
    for (size_t i = 0; i < pipeline->holding_count; i++)
        TRY(rewind_holding(job, &job->holdings[i]));
    return KILN_OK;
}
