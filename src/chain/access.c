/* The calls by which the host reaches a job's processors and memory. */
#include "src/chain/checks.h"
#include "src/chain/contents.h"
#include "src/chain/declarations.h"
#include "src/chain/holding.h"
#include "src/chain/pending.h"
#include "src/chain/pipeline.h"
#include "src/chain/runner.h"
#include "src/chain/step.h"
#include "src/chain/transfer.h"

#include <string.h>

static kiln_status side_check(kiln_side side)
{
    if (side == HOST || side == DEVICE)
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "a side is KILN_SIDE_HOST or KILN_SIDE_DEVICE, not %d",
                (int)side);
}

/* ---- Instances ---- */

void *kiln_processor_instance(kiln_processor *processor, size_t index)
{
    if (instance_check(processor ? processor->pipeline : NULL, processor, index, __func__) ||
        !processor)
        return NULL;
    return processor->built_in + index * processor->bytes;
}

void *kiln_job_instance(kiln_job *job, kiln_processor *processor, size_t index)
{
    if (job_check(job, __func__) != KILN_OK ||
        instance_check(job->pipeline, processor, index, __func__) != KILN_OK)
        return NULL;
    return job->instances[processor->first + index];
}

static kiln_status check_replaceable(kiln_job *job, const kiln_processor *processor, size_t index,
                                     const void *instance)
{
    const kiln_pipeline *pipeline = job->pipeline;
    if (job == running_job || job->phase != PHASE_OPEN)
        return FAIL(KILN_ERR_INVALID, "kiln_job_supply: the job is already submitted");
    for (size_t i = 0; i < pipeline->holding_count; i++) {
        const struct holding *holding = &job->holdings[i];
        if (holding->resource->processor == processor && holding->index == index &&
            holding->laid_out)
            return FAIL(KILN_ERR_INVALID, "kiln_job_supply: resource `%s` is already in use",
                        holding->resource->name);
    }
    /* Two jobs would set one struct's pointers, each for its own memory. */
    for (int i = 0; i < pipeline->depth; i++) {
        const kiln_job *other = &pipeline->jobs[i];
        for (size_t j = 0; j < processor->count && other->phase != PHASE_FREE; j++)
            if (other->instances[processor->first + j] == instance && (other != job || j != index))
                return FAIL(KILN_ERR_INVALID,
                            "kiln_job_supply: a job that is not released already has the instance");
    }
    return KILN_OK;
}

kiln_status kiln_job_supply(kiln_job *job, kiln_processor *processor, size_t index,
                            const char *type, size_t bytes, void *instance)
{
    TRY(job_check(job, __func__));
    TRY(instance_check(job->pipeline, processor, index, __func__));
    REQUIRE(type);
    REQUIRE(instance);
    if (bytes != processor->bytes || strcmp(type, processor->type) != 0)
        return FAIL(KILN_ERR_INVALID, "processor `%s` is a `%s` of %zu bytes, not a `%s` of %zu",
                    processor->name, processor->type, processor->bytes, type, bytes);
    TRY(check_replaceable(job, processor, index, instance));
    job->instances[processor->first + index] = instance;
    return KILN_OK;
}

/* ---- Resources ---- */

static kiln_status find_holding(kiln_job *job, const kiln_resource *resource, size_t index,
                                const char *call, struct holding **out)
{
    TRY(job_check(job, call));
    if (!resource)
        return FAIL(KILN_ERR_INVALID, "%s: `resource` is null", call);
    TRY(instance_check(job->pipeline, resource->processor, index, call));
    if (resource->lifetime == LIFETIME_PERMANENT && !job->step &&
        kiln_pipeline_oldest(job->pipeline))
        return FAIL(KILN_ERR_INVALID, "%s: resource `%s` is permanent, and a job is in flight",
                    call, resource->name);
    if (!job->step)
        runner_withdraw(job); /* after a timeout, its kernels may still be running */
    *out = holding_of(job, resource, index);
    return KILN_OK;
}

/* What the caller writes outside a step is what a retry starts from. */
static void note_filled(kiln_job *job, struct holding *holding, kiln_side side, unsigned access)
{
    holding_note_written(job, holding, side);
    holding->source = holding->valid;
    holding->given |= !job->step;
    if (!job->step && access == KILN_WRITE)
        holding->consumed = holding->written = false;
}

static bool is_written_by_a_step(const kiln_pipeline *pipeline, const kiln_resource *resource)
{
    for (size_t i = 0; i < pipeline->step_count; i++)
        if (step_access(pipeline->order[i], resource) & KILN_WRITE)
            return true;
    return false;
}

/* A job's upload does not wait for the download of the one before, so what two jobs saw of memory
 * that one of them writes would depend on the depth and the placement. */
static kiln_status claim_attachment(kiln_job *job, struct holding *holding)
{
    const kiln_pipeline *pipeline = job->pipeline;
    const uintptr_t start = (uintptr_t)holding->attached.memory;
    const struct claim claim = {start, start + holding->bytes, holding->attached.side};
    for (const kiln_job *other = pipeline->jobs; other < pipeline->jobs + pipeline->depth;
         other++) {
        if (other == job || other->phase == PHASE_COLLECTED)
            continue;
        for (size_t i = 0; i < pipeline->holding_count; i++) {
            const struct holding *held = &other->holdings[i];
            if (held->claim.side == claim.side &&
                MAX(held->claim.start, claim.start) < MIN(held->claim.end, claim.end) &&
                (is_written_by_a_step(pipeline, held->resource) ||
                 is_written_by_a_step(pipeline, holding->resource)))
                return FAIL(
                    KILN_ERR_INVALID,
                    "kiln_job_attach: a job that is not collected has this memory as `%s`, "
                    "and a step writes it: give each job its own, or use lifetime=permanent",
                    held->resource->name);
        }
    }
    holding->claim = claim;
    return KILN_OK;
}

kiln_status kiln_job_attach(kiln_job *job, kiln_resource *resource, size_t index, kiln_side side,
                            void *memory, size_t bytes)
{
    struct holding *holding = NULL;
    TRY(find_holding(job, resource, index, __func__, &holding));
    TRY(side_check(side));
    REQUIRE(memory);
    if (resource->kind != KIND_EXTERNAL)
        return FAIL(KILN_ERR_INVALID, "kiln_job_attach: resource `%s` is not external",
                    resource->name);
    if (job->step && step_access(job->step, resource))
        return FAIL(KILN_ERR_INVALID, "kiln_job_attach: the running step uses `%s`",
                    resource->name);
    TRY(job_wait(job));
    holding_point(holding, holding_instance(job, holding), NULL);
    holding_release(holding);
    holding->laid_out = resource->lifetime == LIFETIME_PERMANENT;
    holding->attached.memory = memory;
    holding->attached.bytes = bytes;
    holding->attached.side = side = job->pipeline->unified ? HOST : side;
    /* Memory for a retry is measured then, at the new scale. */
    const bool for_retry = !job->step && job->phase == PHASE_COLLECTED && !holding->laid_out;
    kiln_status status = for_retry ? KILN_OK : holding_place(job, holding, side);
    if (status == KILN_OK && !job->step && resource->lifetime != LIFETIME_PERMANENT)
        status = claim_attachment(job, holding);
    if (status == KILN_OK)
        note_filled(job, holding, side, KILN_WRITE);
    else
        holding->attached.memory = NULL;
    return status;
}

kiln_status kiln_job_map(kiln_job *job, kiln_resource *resource, size_t index, kiln_access access)
{
    struct holding *holding = NULL;
    TRY(find_holding(job, resource, index, __func__, &holding));
    TRY(access_check(access));
    if (resource->kind == KIND_CUSTOM && job->step && step_access(job->step, resource) & KILN_WRITE)
        return FAIL(KILN_ERR_INVALID, "kiln_job_map: `%s` is custom, and the step writes it",
                    resource->name);
    TRY(job_wait(job));
    if (job->step)
        job->pipeline->streams.stale = true;
    TRY(holding_ready(job, holding, HOST, access));
    if (access & KILN_READ)
        TRY(holding_move(job, holding, HOST));
    if (access == KILN_READ && holding->attached.memory && !job->step)
        TRY(holding_move(job, holding, holding->attached.side));
    TRY(job_wait(job));
    if (access & KILN_WRITE)
        note_filled(job, holding, HOST, access);
    holding_point(holding, holding_instance(job, holding), holding->memory[HOST]);
    return KILN_OK;
}

/* Turns an offset in an array into one in the resource. */
static kiln_status locate(const kiln_job *job, const struct holding *holding, const void *field,
                          size_t *offset, size_t bytes)
{
    if (holding->resource->kind != KIND_CUSTOM)
        return FAIL(KILN_ERR_INVALID, "only a custom resource can be fetched");
    if (job->step && !(step_access(job->step, holding->resource) & KILN_READ))
        return FAIL(KILN_ERR_INVALID, "it is fetched, but the step does not declare reading it");
    if (!holding->valid)
        return FAIL(KILN_ERR_INVALID, "it is fetched, but nothing has written it");
    for (size_t i = 0; i < holding->array_count; i++) {
        const struct array *array = &holding->arrays[i];
        if (holding_instance(job, holding) + array->field != field)
            continue;
        if (*offset > array->bytes || bytes > array->bytes - *offset)
            return FAIL(KILN_ERR_INVALID, "cannot fetch %zu bytes at offset %zu of an array of %zu",
                        bytes, *offset, array->bytes);
        *offset += array->offset;
        return KILN_OK;
    }
    return FAIL(KILN_ERR_INVALID, "`field` is not the address of one of its pointers in the job");
}

kiln_status kiln_job_fetch(kiln_job *job, kiln_resource *resource, size_t index, const void *field,
                           size_t offset, size_t bytes)
{
    struct holding *holding = NULL;
    TRY(find_holding(job, resource, index, __func__, &holding));
    TRY(holding_blame(holding, locate(job, holding, field, &offset, bytes)));
    const kiln_side here = job->step ? job->step->side : HOST;
    if (!job->step) {
        TRY(holding_place(job, holding, HOST));
        holding_point(holding, holding_instance(job, holding), holding->memory[HOST]);
    }
    if ((job->step ? holding->source : holding->valid) & ON(here))
        return KILN_OK;
    kiln_stream *stream = NULL;
    TRY(here == HOST ? transfer_stream(job, HOST, &stream) : step_stream(job, &stream));
    TRY(holding_copy(job, holding, here, stream, offset, bytes));
    return here == HOST ? job_wait(job) : KILN_OK;
}

kiln_status kiln_job_transfer(kiln_job *job, kiln_processor *processor, kiln_side to)
{
    TRY(job_check(job, __func__));
    TRY(processor ? instance_check(job->pipeline, processor, 0, __func__) : KILN_OK);
    TRY(side_check(to));
    if (job->step) {
        /* Transfers take stream 0, and must follow the work of the others too. */
        if (job->pipeline->streams.busy & ~ON(0))
            TRY(job_wait(job));
        job->pipeline->streams.stale = true;
    }
    TRY(transfer_in_bulk(job, processor, to));
    const bool host_goes_on = job->step ? job->step->side == HOST : to == HOST;
    return host_goes_on ? job_wait(job) : KILN_OK;
}
