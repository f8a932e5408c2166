#include "src/chain/holding.h"

#include "src/chain/pipeline.h"

#include <string.h>

struct holding *holding_of(kiln_job *job, const kiln_resource *resource, size_t index)
{
    struct holding *holdings = resource->lifetime == LIFETIME_PERMANENT
                                   ? resource->processor->pipeline->permanent
                                   : job->holdings;
    return &holdings[resource->first + index];
}

char *holding_instance(const kiln_job *job, const struct holding *holding)
{
    return job->instances[holding->resource->processor->first + holding->index];
}

kiln_status holding_blame(const struct holding *holding, kiln_status status)
{
    const kiln_resource *resource = holding->resource;
    if (status == KILN_OK)
        return status;
    return FAIL(status, "resource `%s` of %s[%zu]: %s", resource->name, resource->processor->name,
                holding->index, kiln_last_error());
}

void holding_point(const struct holding *holding, char *instance, char *memory)
{
    for (size_t i = 0; i < holding->array_count; i++) {
        char *pointer = memory ? memory + holding->arrays[i].offset : NULL;
        memcpy(instance + holding->arrays[i].field, &pointer, sizeof pointer);
    }
}

void holding_release(struct holding *holding)
{
    for (kiln_side side = 0; side < SIDES; side++) {
        pool_give(&holding->resource->processor->pipeline->pools[side], &holding->blocks[side]);
        holding->memory[side] = NULL;
    }
    holding->laid_out = holding->ended = false;
    holding->valid = 0;
}

void holding_end(kiln_job *job, struct holding *holding)
{
    holding->written = true;
    holding_point(holding, holding_instance(job, holding), NULL);
    if (job->pipeline->keep_all)
        holding->ended = true;
    else
        holding_release(holding);
}

void holding_note_written(const kiln_job *job, struct holding *holding, kiln_side side)
{
    holding->valid = ON(side);
    holding->written |= job->step != NULL;
}

void job_clear_pointers(kiln_job *job)
{
    const kiln_pipeline *pipeline = job->pipeline;
    for (size_t i = 0; i < pipeline->resources.count; i++) {
        const kiln_resource *resource = pipeline->resources.items[i];
        for (size_t index = 0; index < resource->processor->count; index++) {
            const struct holding *holding = holding_of(job, resource, index);
            holding_point(holding, holding_instance(job, holding), NULL);
        }
    }
}
