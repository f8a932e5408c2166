#include "src/chain/audit.h"

#include "src/chain/holding.h"
#include "src/chain/pending.h"
#include "src/chain/pipeline.h"

#include <stdlib.h>
#include <string.h>

#define PIECE_BYTES (256 * KIB)

static bool is_read_on_other_side(const kiln_job *job, const kiln_resource *resource)
{
    const kiln_pipeline *pipeline = job->pipeline;
    const size_t first = resource->lifetime == LIFETIME_PERMANENT ? 0 : job->next_step;
    for (size_t i = first; i < pipeline->step_count; i++)
        if (pipeline->order[i]->side != job->step->side &&
            step_access(pipeline->order[i], resource) & KILN_READ)
            return true;
    return resource->kind == KIND_OUTPUT && job->step->side == DEVICE;
}

/* The pipeline keeps the piece, since a copy may outlast a timeout. */
static kiln_status compare_sides(kiln_job *job, const struct holding *holding)
{
    kiln_pipeline *pipeline = job->pipeline;
    if (!pipeline->audited_piece && !(pipeline->audited_piece = malloc(PIECE_BYTES)))
        return FAIL_NO_MEMORY();
    for (size_t i = 0; i < holding->array_count; i++) {
        const size_t end = holding->arrays[i].offset + holding->arrays[i].bytes;
        for (size_t at = holding->arrays[i].offset; at < end; at += PIECE_BYTES) {
            const size_t bytes = MIN(PIECE_BYTES, end - at);
            kiln_stream *stream = NULL;
            TRY(transfer_stream(job, HOST, &stream));
            TRY(kiln_copy_to_host(stream, pipeline->audited_piece, holding->memory[DEVICE] + at,
                                  bytes));
            TRY(job_wait(job));
            if (memcmp(pipeline->audited_piece, holding->memory[HOST] + at, bytes) != 0)
                return holding_blame(holding,
                                     FAIL(KILN_ERR_INVALID,
                                          "it has changed, but the step declares KILN_READ, so the "
                                          "other side would not see that: use KILN_READ_WRITE"));
        }
    }
    return KILN_OK;
}

kiln_status audit_reads(kiln_job *job)
{
    for (size_t i = 0; i < job->step->uses.count; i++) {
        struct use *use = job->step->uses.items[i];
        if (use->is_audited || use->access != KILN_READ || use->resource->kind == KIND_CUSTOM)
            continue;
        bool is_done = !is_read_on_other_side(job, use->resource);
        for (size_t k = 0, count = is_done ? 0 : use->resource->processor->count; k < count; k++) {
            const struct holding *holding = holding_of(job, use->resource, k);
            if (holding->valid != (ON(HOST) | ON(DEVICE)) || holding->bytes == 0)
                continue;
            TRY(compare_sides(job, holding));
            is_done = true;
        }
        use->is_audited = is_done;
    }
    return KILN_OK;
}
