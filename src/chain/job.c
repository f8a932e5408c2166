/* A job's life: begun, submitted, collected, perhaps retried, released. */
#include "src/chain/job.h"

#include "src/chain/checks.h"
#include "src/chain/constant.h"
#include "src/chain/declarations.h"
#include "src/chain/failure.h"
#include "src/chain/holding.h"
#include "src/chain/pending.h"
#include "src/chain/pipeline.h"
#include "src/chain/rewind.h"
#include "src/chain/runner.h"
#include "src/chain/seal.h"
#include "src/chain/timer.h"
#include "src/chain/transfer.h"

#include <string.h>

static kiln_job *find_free(const kiln_pipeline *pipeline)
{
    for (int i = 0; i < pipeline->depth; i++)
        if (pipeline->jobs[i].phase == PHASE_FREE)
            return (kiln_job *)&pipeline->jobs[i];
    return NULL;
}

bool kiln_pipeline_is_full(const kiln_pipeline *pipeline)
{
    return pipeline && !find_free(pipeline);
}

kiln_job *kiln_pipeline_oldest(const kiln_pipeline *pipeline)
{
    const kiln_job *oldest = NULL;
    for (int i = 0; pipeline && i < pipeline->depth; i++) {
        const kiln_job *job = &pipeline->jobs[i];
        if (job->phase == PHASE_FLYING && (!oldest || job->serial < oldest->serial))
            oldest = job;
    }
    return (kiln_job *)oldest;
}

kiln_status kiln_job_begin(kiln_pipeline *pipeline, void *user, kiln_job **out)
{
    REQUIRE(out);
    *out = NULL;
    TRY(pipeline_check(pipeline, __func__));
    TRY(pipeline_seal(pipeline));
    kiln_job *job = find_free(pipeline);
    if (!job)
        return FAIL(KILN_ERR_INVALID,
                    "kiln_job_begin: the pipeline is full at depth=%d: release a job first",
                    pipeline->depth);
    for (size_t i = 0; i < pipeline->processors.count; i++) {
        const kiln_processor *processor = pipeline->processors.items[i];
        memcpy(job->copies + processor->start, processor->built_in,
               processor->bytes * processor->count);
        for (size_t index = 0; index < processor->count; index++)
            job->instances[processor->first + index] =
                image_instance(job->copies, processor, index);
    }
    job->phase = PHASE_OPEN;
    job->number = ++pipeline->jobs_begun;
    job->user = user;
    job->events = 1;
    job->counted = false;
    job->lasting_scale = pipeline->scale;
    job->scale = 1;
    job->first_step = job->next_step = 0;
    job->end_step = pipeline->step_count;
    *out = job;
    return KILN_OK;
}

void *kiln_job_user(const kiln_job *job)
{
    return job ? job->user : NULL;
}

kiln_status kiln_job_scale(kiln_job *job, double factor)
{
    TRY(job_check(job, __func__));
    TRY(scale_check(factor));
    job->scale = factor;
    return KILN_OK;
}

kiln_status kiln_job_batch(kiln_job *job, uint32_t events)
{
    REQUIRE(job);
    if (job != running_job)
        TRY(job_check_phase(job, __func__, ON(PHASE_OPEN)));
    job->events = events;
    return KILN_OK;
}

static void take_off(kiln_job *job, kiln_status status)
{
    kiln_pipeline *pipeline = job->pipeline;
    if (!kiln_pipeline_oldest(pipeline))
        pipeline->busy_since = moment_now(pipeline);
    job->phase = PHASE_FLYING;
    job->next_step = job->first_step;
    failure_keep(&job->failure, status == KILN_OK ? transfer_in_bulk(job, NULL, DEVICE) : status);
    runner_submit(job);
}

kiln_status kiln_job_submit(kiln_job *job, kiln_chain *chain)
{
    TRY(job_check_phase(job, __func__, ON(PHASE_OPEN)));
    if (chain && chain->pipeline != job->pipeline)
        return FAIL(KILN_ERR_INVALID, "chain `%s` belongs to another pipeline", chain->name);
    if (chain) {
        job->first_step = chain->first;
        job->end_step = chain->first + chain->steps.count;
    }
    image_save(job, job->submitted);
    job->serial = ++job->pipeline->jobs_submitted;
    take_off(job, KILN_OK);
    return KILN_OK;
}

kiln_status kiln_job_collect(kiln_job *job)
{
    TRY(job_check_phase(job, __func__, ON(PHASE_FLYING)));
    kiln_pipeline *pipeline = job->pipeline;
    if (job != kiln_pipeline_oldest(pipeline))
        return FAIL(KILN_ERR_INVALID,
                    "kiln_job_collect: results come in order, and an older job is in flight");
    runner_await_result(job);
    job->phase = PHASE_COLLECTED;
    failure_keep(&job->failure, job_wait(job));
    job->tallies[ROW_TOTAL].count += job->counted ? 0 : job->events;
    job->counted = true;
    tally_add_time(&job->tallies[ROW_TOTAL], pipeline, &pipeline->busy_since);
    timers_flush(job);
    return failure_report(&job->failure);
}

/* Waits, whatever the timeout, until nothing that is queued can touch the job's memory. */
static void come_to_rest(kiln_job *job)
{
    runner_withdraw(job);
    while (job_wait(job) == KILN_ERR_TIMEOUT)
        continue;
    job->moving[HOST] = job->moving[DEVICE] = false;
    outcome_clear(&job->failure.outcome);
}

kiln_status kiln_job_retry(kiln_job *job, double factor)
{
    TRY(job_check_phase(job, __func__, ON(PHASE_COLLECTED)));
    TRY(scale_check(factor));
    TRY(scale_check(job->scale * factor));
    if (job->failure.outcome.status == KILN_OK)
        return FAIL(KILN_ERR_INVALID, "kiln_job_retry: the job has not failed");
    TRY(job_check_rewind(job));
    come_to_rest(job);
    job->scale *= factor;
    job->lasting_scale = job->pipeline->scale;
    take_off(job, job_rewind(job));
    return KILN_OK;
}

void kiln_job_release(kiln_job *job)
{
    if (!job || pipeline_check(job->pipeline, __func__) != KILN_OK || job->phase == PHASE_FREE)
        return;
    come_to_rest(job);
    timers_flush(job);
    job_clear_pointers(job);
    for (size_t i = 0; i < job->pipeline->holding_count; i++) {
        struct holding *holding = &job->holdings[i];
        holding_release(holding);
        holding->array_count = 0;
        holding->attached.memory = NULL;
        holding->claim = (struct claim){0};
        holding->given = holding->consumed = holding->written = false;
    }
    job->phase = PHASE_FREE;
    runner_unblock(job);
}
