#include "src/chain/seal.h"

#include "src/chain/declarations.h"
#include "src/chain/holding.h"
#include "src/chain/layout.h"
#include "src/chain/pipeline.h"
#include "src/chain/runner.h"
#include "src/chain/timer.h"

#include <stdlib.h>
#include <string.h>

/* Zeroed, and aligned for any processor. After one failure `*failed` stays set. */
static void *reserve(size_t count, size_t bytes, bool *failed)
{
    const size_t room = roundup(count * bytes + 1, BLOCK_ALIGNMENT);
    void *memory = aligned_alloc(BLOCK_ALIGNMENT, room);
    *failed |= !memory;
    return memory ? memset(memory, 0, room) : NULL;
}

static kiln_status check_declarations(const kiln_pipeline *pipeline)
{
    struct text steps = {0};
    kiln_status status = KILN_OK;
    for (size_t i = 0; i < pipeline->chains.count; i++) {
        const kiln_chain *chain = pipeline->chains.items[i];
        for (size_t j = 0; j < chain->steps.count; j++)
            text_add_item(&steps, chain->steps.items[j]);
        if (chain->tags.count > 0)
            status = FAIL(KILN_ERR_INVALID, "chain `%s` never pops the tag `%s`", chain->name,
                          (const char *)roster_last(&chain->tags));
    }
    for (size_t i = 0; i < pipeline->places.count; i++) {
        const struct named_place *place = pipeline->places.items[i];
        if (!step_find(pipeline, place->step))
            status = FAIL(KILN_ERR_NOT_FOUND, "place=%s=%s: unknown step; valid: %s", place->step,
                          side_name(place->place), text_string(&steps));
    }
    text_free(&steps);
    return status;
}

static void order_steps(kiln_pipeline *pipeline)
{
    size_t count = 0;
    for (size_t i = 0; i < pipeline->chains.count; i++) {
        kiln_chain *chain = pipeline->chains.items[i];
        chain->first = count;
        for (size_t j = 0; j < chain->steps.count; j++)
            pipeline->order[count++] = chain->steps.items[j];
    }
}

static kiln_status add_row(kiln_pipeline *pipeline, struct row row, size_t *number)
{
    *number = pipeline->rows.count;
    return roster_add(&pipeline->rows, NULL, &row, sizeof row);
}

static kiln_status add_step_rows(kiln_pipeline *pipeline, kiln_step *step)
{
    TRY(add_row(pipeline, (struct row){.kind = "step", .name = step->name}, &step->row));
    for (size_t i = 0; i < step->kernels.count; i++) {
        struct step_kernel *kernel = step->kernels.items[i];
        const struct step_kernel *first = step->kernels.items[0];
        for (size_t j = 1; strcmp(first->name, kernel->name) != 0; j++)
            first = step->kernels.items[j];
        kernel->row = first->row;
        const struct row row = {.kind = "kernel", .name = step->name, .member = kernel->name};
        if (first == kernel)
            TRY(add_row(pipeline, row, &kernel->row));
    }
    return KILN_OK;
}

static kiln_status add_rows(kiln_pipeline *pipeline)
{
    TRY(add_row(pipeline, (struct row){.kind = "total"}, &(size_t){ROW_TOTAL}));
    for (size_t i = 0; i < pipeline->step_count; i++)
        TRY(add_step_rows(pipeline, pipeline->order[i]));
    for (size_t i = 0; i < pipeline->resources.count; i++) {
        kiln_resource *resource = pipeline->resources.items[i];
        const char *name = resource->name;
        TRY(add_row(pipeline, (struct row){.kind = "upload", .name = name},
                    &resource->rows[DEVICE]));
        TRY(add_row(pipeline, (struct row){.kind = "download", .name = name},
                    &resource->rows[HOST]));
    }
    for (size_t i = 0; i < pipeline->processors.count; i++) {
        kiln_processor *processor = pipeline->processors.items[i];
        TRY(add_row(pipeline, (struct row){.kind = "constant", .name = processor->name},
                    &processor->row));
    }
    return KILN_OK;
}

static void name_holdings(const kiln_pipeline *pipeline, struct holding *holdings, bool permanent)
{
    for (size_t i = 0; i < pipeline->resources.count; i++) {
        kiln_resource *resource = pipeline->resources.items[i];
        if ((resource->lifetime == LIFETIME_PERMANENT) != permanent)
            continue;
        for (size_t index = 0; index < resource->processor->count; index++)
            holdings[resource->first + index] =
                (struct holding){.resource = resource, .index = index};
    }
}

static kiln_status equip_job(kiln_pipeline *pipeline, kiln_job *job)
{
    bool failed = false;
    job->pipeline = pipeline;
    job->instances = reserve(pipeline->instance_count, sizeof *job->instances, &failed);
    job->copies = reserve(pipeline->image_bytes, 1, &failed);
    job->submitted = reserve(pipeline->image_bytes, 1, &failed);
    job->tallies = reserve(pipeline->rows.count, sizeof *job->tallies, &failed);
    job->holdings = reserve(pipeline->holding_count, sizeof *job->holdings, &failed);
    if (failed)
        return FAIL_NO_MEMORY();
    name_holdings(pipeline, job->holdings, false);
    for (kiln_side side = 0; side < SIDES; side++)
        TRY(kiln_event_create(pipeline->devices[DEVICE], &job->moved[side]));
    return KILN_OK;
}

static kiln_status equip(kiln_pipeline *pipeline)
{
    bool failed = false;
    pipeline->order = reserve(pipeline->step_count, sizeof(void *), &failed);
    pipeline->permanent = reserve(pipeline->permanent_count, sizeof(struct holding), &failed);
    pipeline->view = reserve(pipeline->image_bytes, 1, &failed);
    for (kiln_side side = 0; side < SIDES; side++)
        pipeline->constant[side] = reserve(pipeline->image_bytes, 1, &failed);
    if (pipeline->debug >= DEBUG_POISON)
        pipeline->poison = reserve(POISON_BYTES, 1, &failed);
    if (failed)
        return FAIL_NO_MEMORY();
    if (pipeline->poison)
        memset(pipeline->poison, POISON_BYTE, POISON_BYTES);
    order_steps(pipeline);
    TRY(add_rows(pipeline));
    name_holdings(pipeline, pipeline->permanent, true);
    for (size_t i = 0; i < pipeline->permanent_count; i++)
        TRY(holding_lay_out(NULL, &pipeline->permanent[i]));
    for (int i = 0; i < pipeline->depth; i++)
        TRY(equip_job(pipeline, &pipeline->jobs[i]));
    return runner_start(pipeline);
}

kiln_status pipeline_seal(kiln_pipeline *pipeline)
{
    if (pipeline->sealed)
        return KILN_OK;
    TRY(check_declarations(pipeline));
    const kiln_status status = equip(pipeline);
    pipeline->sealed = status == KILN_OK;
    if (status != KILN_OK)
        pipeline_unseal(pipeline);
    return status;
}

static void free_holdings(struct holding *holdings, size_t count)
{
    for (size_t i = 0; holdings && i < count && holdings[i].resource; i++) {
        holding_release(&holdings[i]);
        free(holdings[i].arrays);
    }
    free(holdings);
}

static void strip_job(const kiln_pipeline *pipeline, kiln_job *job)
{
    free_holdings(job->holdings, pipeline->holding_count);
    free(job->instances);
    free(job->copies);
    free(job->submitted);
    free(job->tallies);
    for (kiln_side side = 0; side < SIDES; side++) {
        kiln_event_destroy(job->moved[side]);
        laps_destroy(&job->laps[side]);
    }
    *job = (kiln_job){0};
}

void pipeline_unseal(kiln_pipeline *pipeline)
{
    for (int i = 0; i < pipeline->depth; i++)
        strip_job(pipeline, &pipeline->jobs[i]);
    free_holdings(pipeline->permanent, pipeline->permanent_count);
    free(pipeline->order);
    pipeline->permanent = NULL;
    pipeline->order = NULL;
    char **buffers[] = {&pipeline->view, &pipeline->constant[HOST], &pipeline->constant[DEVICE],
                        &pipeline->poison, &pipeline->audited_piece};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        free(*buffers[i]);
        *buffers[i] = NULL;
    }
    roster_free(&pipeline->rows);
}
