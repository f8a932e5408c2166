#include "src/chain/constant.h"

#include "src/chain/checks.h"
#include "src/chain/declarations.h"
#include "src/chain/holding.h"
#include "src/chain/pipeline.h"
#include "src/chain/streams.h"
#include "src/chain/timer.h"

#include <string.h>

/* A back end keeps the buffers of small writes for reuse, and would allocate for a larger one. */
#define WRITE_BYTES (4 * KIB)

/* Writes `bytes` of the view, from `at` in the processor's instances. */
static kiln_status write_range(kiln_job *job, const kiln_processor *processor, kiln_stream *stream,
                               size_t at, size_t bytes)
{
    kiln_pipeline *pipeline = job->pipeline;
    const kiln_side side = job->step->side;
    const struct work work = {processor->row, bytes, side, stream};
    TRY(work_begin(job, &work));
    for (const size_t end = at + bytes; at < end; at += WRITE_BYTES) {
        const char *wanted = pipeline->view + processor->start + at;
        const size_t piece = MIN(WRITE_BYTES, end - at);
        TRY(kiln_write_constant(stream, processor->offset + at, wanted, piece));
        memcpy(pipeline->constant[side] + processor->start + at, wanted, piece);
    }
    return work_end(job, &work);
}

/* One write, from the first byte that differs from constant memory to the last. */
static kiln_status write_changes(kiln_job *job, const kiln_processor *processor)
{
    kiln_pipeline *pipeline = job->pipeline;
    const char *wanted = pipeline->view + processor->start;
    const char *held = pipeline->constant[job->step->side] + processor->start;
    size_t first = 0;
    size_t end = processor->bytes * processor->count;
    if (memcmp(wanted, held, end) == 0)
        return KILN_OK;
    while (wanted[first] == held[first])
        first++;
    while (wanted[end - 1] == held[end - 1])
        end--;
    kiln_stream *stream = NULL;
    TRY(streams_get(pipeline, job->step->side, 0, &stream));
    return write_range(job, processor, stream, first, end - first);
}

void image_save(const kiln_job *job, char *image)
{
    for (size_t i = 0; i < job->pipeline->processors.count; i++) {
        const kiln_processor *processor = job->pipeline->processors.items[i];
        for (size_t index = 0; index < processor->count; index++)
            memcpy(image_instance(image, processor, index),
                   job->instances[processor->first + index], processor->bytes);
    }
}

/* A step on a `host` device gets the pointers that it would get on any other. */
static void point_resource(kiln_job *job, const kiln_resource *resource)
{
    const kiln_step *step = job->step;
    const bool used = step_access(step, resource) != 0;
    const bool in_copy = used && (step->place == HOST || resource->kind == KIND_HOST);
    const bool in_view = used && (step->place == HOST || resource->kind != KIND_HOST);
    for (size_t index = 0; index < resource->processor->count; index++) {
        const struct holding *holding = holding_of(job, resource, index);
        holding_point(holding, holding_instance(job, holding),
                      in_copy ? holding->memory[HOST] : NULL);
        holding_point(holding, image_instance(job->pipeline->view, resource->processor, index),
                      in_view ? holding->memory[step->side] : NULL);
    }
}

kiln_status constant_publish(kiln_job *job)
{
    kiln_pipeline *pipeline = job->pipeline;
    image_save(job, pipeline->view);
    for (size_t i = 0; i < pipeline->resources.count; i++)
        point_resource(job, pipeline->resources.items[i]);
    for (size_t i = 0; i < pipeline->processors.count && job->step->kernels.count > 0; i++)
        TRY(write_changes(job, pipeline->processors.items[i]));
    return KILN_OK;
}

const void *kiln_job_view(kiln_job *job, kiln_processor *processor, size_t index)
{
    if (step_check(job, __func__) != KILN_OK ||
        instance_check(job->pipeline, processor, index, __func__) != KILN_OK)
        return NULL;
    return image_instance(job->pipeline->view, processor, index);
}

static kiln_status update(kiln_job *job, const kiln_processor *processor, size_t index, size_t at,
                          size_t bytes)
{
    kiln_pipeline *pipeline = job->pipeline;
    for (size_t i = 0; i < pipeline->resources.count; i++) {
        const kiln_resource *resource = pipeline->resources.items[i];
        if (resource->processor != processor)
            continue;
        const struct holding *holding = holding_of(job, resource, index);
        for (size_t j = 0; j < holding->array_count; j++)
            if (holding->arrays[j].field < at + bytes &&
                at < holding->arrays[j].field + sizeof(void *))
                return FAIL(KILN_ERR_INVALID,
                            "kiln_job_update: the bytes include a pointer of resource `%s`",
                            resource->name);
    }
    memcpy(image_instance(pipeline->view, processor, index) + at,
           job->instances[processor->first + index] + at, bytes);
    if (bytes == 0 || job->step->kernels.count == 0)
        return KILN_OK;
    kiln_stream *stream = NULL;
    TRY(streams_get(pipeline, job->step->side, pipeline->streams.current, &stream));
    return write_range(job, processor, stream, index * processor->bytes + at, bytes);
}

kiln_status kiln_job_update(kiln_job *job, const void *field, size_t bytes)
{
    TRY(step_check(job, __func__));
    for (size_t i = 0; i < job->pipeline->processors.count; i++) {
        const kiln_processor *processor = job->pipeline->processors.items[i];
        for (size_t index = 0; index < processor->count; index++) {
            const size_t at =
                (uintptr_t)field - (uintptr_t)job->instances[processor->first + index];
            if (at < processor->bytes && bytes <= processor->bytes - at)
                return update(job, processor, index, at, bytes);
        }
    }
    return FAIL(KILN_ERR_INVALID,
                "kiln_job_update: the %zu bytes are not within one of the job's host copies",
                bytes);
}
