#include "src/chain/step.h"

#include "src/chain/audit.h"
#include "src/chain/checks.h"
#include "src/chain/constant.h"
#include "src/chain/contents.h"
#include "src/chain/failure.h"
#include "src/chain/holding.h"
#include "src/chain/pending.h"
#include "src/chain/pipeline.h"
#include "src/chain/streams.h"
#include "src/chain/timer.h"
#include "src/chain/transfer.h"

#include <string.h>

#define NO_MESSAGE "its function returned a failure"

static kiln_side side_of(const kiln_step *step, const kiln_resource *resource)
{
    return resource->kind == KIND_HOST ? HOST : step->side;
}

/* When the step resumes, it must get back what it has written so far. */
static kiln_status bring_resources(kiln_job *job, bool resuming)
{
    for (size_t i = 0; i < job->step->uses.count; i++) {
        const struct use *use = job->step->uses.items[i];
        const kiln_side side = side_of(job->step, use->resource);
        for (size_t index = 0; index < use->resource->processor->count; index++) {
            struct holding *holding = holding_of(job, use->resource, index);
            if (!resuming) {
                TRY(holding_ready(job, holding, side, use->access));
                holding->source = holding->valid;
            }
            if ((resuming || use->access & KILN_READ) && use->resource->kind != KIND_CUSTOM)
                TRY(holding_move(job, holding, side));
        }
    }
    return KILN_OK;
}

static void note_writes(kiln_job *job)
{
    for (size_t i = 0; i < job->step->uses.count; i++) {
        const struct use *use = job->step->uses.items[i];
        const size_t count = use->access & KILN_WRITE ? use->resource->processor->count : 0;
        for (size_t index = 0; index < count; index++)
            holding_note_written(job, holding_of(job, use->resource, index),
                                 side_of(job->step, use->resource));
    }
}

/* Work on the host starts at once, so its transfers must be over. */
static kiln_status order_after_transfers(kiln_job *job)
{
    job->pipeline->streams.stale = false;
    return job->step->side == HOST ? job_wait(job) : streams_fork(job->pipeline);
}

static kiln_status prepare(kiln_job *job)
{
    job->pipeline->streams.current = 0;
    job->pipeline->streams.traffic = -1;
    TRY(bring_resources(job, false));
    TRY(constant_publish(job));
    note_writes(job);
    return order_after_transfers(job);
}

kiln_status step_stream(kiln_job *job, kiln_stream **out)
{
    struct streams *streams = &job->pipeline->streams;
    TRY(failure_report(&job->failure));
    if (streams->stale) {
        TRY(bring_resources(job, true));
        note_writes(job);
        TRY(order_after_transfers(job));
    }
    return streams_get(job->pipeline, job->step->side, streams->current, out);
}

static kiln_status call_function(kiln_job *job)
{
    /* A function that fails without a message must not be given that of an earlier failure. */
    if (*kiln_last_error() && strcmp(kiln_last_error(), NO_MESSAGE) != 0)
        error_describe(NO_MESSAGE);
    kiln_job *outer = running_job;
    running_job = job;
    const kiln_status status = job->step->function(job, job->step->user);
    running_job = outer;
    /* A function on the host may have written through its pointers after a transfer. */
    if (job->step->side == HOST)
        note_writes(job);
    return status == KILN_OK || *kiln_last_error() ? status : FAIL(status, NO_MESSAGE);
}

static void pop_scopes(kiln_job *job, const kiln_step *step)
{
    for (size_t i = 0; i < job->pipeline->holding_count && step->scope_after < step->scope; i++) {
        struct holding *holding = &job->holdings[i];
        if (holding->resource->lifetime == LIFETIME_STACK && holding->laid_out &&
            holding->scope > step->scope_after)
            holding_end(job, holding);
    }
}

static void run_step(kiln_job *job, kiln_step *step)
{
    struct moment start = moment_now(job->pipeline);
    job->step = step;
    kiln_status status = prepare(job);
    if (status == KILN_OK)
        status = call_function(job);

    /* An error in queued work came before the function's own, and may be its cause. */
    struct failure own = {0};
    failure_keep(&own, status);
    if (job_wait(job) == KILN_OK)
        job->failure = own;
    else
        outcome_clear(&own.outcome);
    if (job->failure.outcome.status == KILN_OK)
        failure_keep(&job->failure, audit_reads(job));
    if (job->failure.outcome.status == KILN_OK)
        pop_scopes(job, step);
    else
        failure_blame(&job->failure, step);
    job->step = NULL;
    job->tallies[step->row].count++;
    tally_add_time(&job->tallies[step->row], job->pipeline, &start);
}

/* The same for any placement: scratch that happens to be on the host is not shown. */
static bool is_result(const kiln_job *job, const struct holding *holding)
{
    const int kind = holding->resource->kind;
    if (!(holding->valid & ON(HOST)))
        return false;
    if (holding->given && !holding->written && kind != KIND_EXTERNAL)
        return true;
    return job->failure.outcome.status == KILN_OK &&
           (kind == KIND_OUTPUT || kind == KIND_HOST ||
            (job->pipeline->keep_all && kind != KIND_CUSTOM) ||
            (kind == KIND_EXTERNAL && holding->attached.side == HOST));
}

static void show_results(kiln_job *job)
{
    job_clear_pointers(job);
    for (size_t i = 0; i < job->pipeline->holding_count; i++) {
        const struct holding *holding = &job->holdings[i];
        if (is_result(job, holding))
            holding_point(holding, holding_instance(job, holding), holding->memory[HOST]);
    }
}

void job_run(kiln_job *job)
{
    const kiln_status *result = &job->failure.outcome.status;
    if (*result == KILN_OK)
        failure_keep(&job->failure, job_wait(job));
    for (; job->next_step < job->end_step && *result == KILN_OK; job->next_step++)
        run_step(job, job->pipeline->order[job->next_step]);
    if (*result == KILN_OK)
        failure_keep(&job->failure, transfer_results(job));
    show_results(job);
}

/* ---- Calls from a step function ---- */

static size_t declared_bytes(kiln_job *job, int32_t index)
{
    size_t bytes = 0;
    for (size_t i = 0; i < job->step->uses.count; i++) {
        const kiln_resource *resource = ((const struct use *)job->step->uses.items[i])->resource;
        const bool has_it = index >= 0 && (size_t)index < resource->processor->count;
        bytes += holding_of(job, resource, has_it ? (size_t)index : 0)->bytes;
    }
    return bytes;
}

kiln_status kiln_job_launch(kiln_job *job, kiln_kernel *kernel, kiln_grid grid,
                            const kiln_arg *args, size_t count)
{
    TRY(step_check(job, __func__));
    REQUIRE(kernel);
    const struct step_kernel *known = NULL;
    for (size_t i = 0; i < job->step->kernels.count && !known; i++)
        if (((const struct step_kernel *)job->step->kernels.items[i])->kernel == kernel)
            known = job->step->kernels.items[i];
    if (!known)
        return FAIL(KILN_ERR_INVALID,
                    "kiln_job_launch: the kernel is not from kiln_step_specialize() on this step");
    struct streams *streams = &job->pipeline->streams;
    struct work work = {.row = known->row, .side = job->step->side};
    work.bytes = streams->traffic >= 0 ? (size_t)streams->traffic : declared_bytes(job, grid.index);
    streams->traffic = -1;
    TRY(step_stream(job, &work.stream));
    TRY(work_begin(job, &work));
    TRY(kiln_launch(work.stream, kernel, grid, args, count));
    TRY(work_end(job, &work));
    return job->pipeline->debug >= DEBUG_SYNC ? job_wait(job) : KILN_OK;
}

kiln_status kiln_job_traffic(kiln_job *job, uint64_t bytes)
{
    TRY(step_check(job, __func__));
    job->pipeline->streams.traffic = (int64_t)MIN(bytes, INT64_MAX);
    return KILN_OK;
}

kiln_status kiln_job_stream(kiln_job *job, int number, kiln_stream **out)
{
    if (out)
        *out = NULL;
    TRY(step_check(job, __func__));
    if (number < 0 || number >= MAX_STREAMS)
        return FAIL(KILN_ERR_INVALID, "kiln_job_stream: streams are numbered 0 to %d, not %d",
                    MAX_STREAMS - 1, number);
    job->pipeline->streams.current = number;
    TRY(out ? step_stream(job, out) : KILN_OK);
    return KILN_OK;
}

kiln_status kiln_job_sync(kiln_job *job)
{
    TRY(step_check(job, __func__));
    return job_wait(job);
}

kiln_status kiln_job_fail(kiln_job *job, kiln_status status, const char *message)
{
    TRY(step_check(job, __func__));
    REQUIRE(message);
    return status == KILN_OK ? status : FAIL(status, "%s", message);
}
