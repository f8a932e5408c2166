#include "src/chain/runner.h"

#include "base/thread.h"
#include "src/chain/pipeline.h"
#include "src/chain/step.h"
#include "src/chain/streams.h"

/* A thread that waits for a stream runs its blocks if it has the stack for them. */
#define STACK_BYTES (16 * MIB)

/* The earliest queued job, unless a failed one is ahead of it. */
static kiln_job *find_runnable(kiln_pipeline *pipeline)
{
    kiln_job *first = NULL;
    for (int i = 0; i < pipeline->depth; i++) {
        kiln_job *job = &pipeline->jobs[i];
        if ((job->progress == PROGRESS_QUEUED || job->blocking) &&
            (!first || job->serial < first->serial))
            first = job;
    }
    return first && first->progress == PROGRESS_QUEUED ? first : NULL;
}

static void set_progress(kiln_job *job, enum progress progress, bool blocking)
{
    kiln_pipeline *pipeline = job->pipeline;
    pthread_mutex_lock(&pipeline->lock);
    job->progress = progress;
    job->blocking |= blocking;
    pthread_mutex_unlock(&pipeline->lock);
    pthread_cond_signal(&pipeline->finished);
}

/* Returns whether the job is stuck. */
static bool run(kiln_job *job)
{
    job_run(job);
    const bool stuck = job->pipeline->streams.busy != 0;
    set_progress(job, stuck ? PROGRESS_STUCK : PROGRESS_DONE,
                 job->failure.outcome.status != KILN_OK);
    return stuck;
}

/* Waits out the work that a timeout left behind. Its errors come too late to matter. */
static void drain(kiln_job *job)
{
    struct failure late = {0};
    while (job->pipeline->streams.busy != 0)
        streams_sync(job->pipeline, &late);
    outcome_clear(&late.outcome);
    set_progress(job, PROGRESS_DONE, false);
}

static void *serve(void *context)
{
    kiln_pipeline *pipeline = context;
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->closing) {
        kiln_job *job = find_runnable(pipeline);
        if (!job) {
            pthread_cond_wait(&pipeline->queued, &pipeline->lock);
            continue;
        }
        job->progress = PROGRESS_RUNNING;
        pthread_mutex_unlock(&pipeline->lock);
        if (run(job))
            drain(job);
        pthread_mutex_lock(&pipeline->lock);
    }
    pthread_mutex_unlock(&pipeline->lock);
    return NULL;
}

kiln_status runner_start(kiln_pipeline *pipeline)
{
    if (pipeline->depth == 1)
        return KILN_OK;
    struct cpus cpus;
    cpus_find(&cpus);
    TRY(thread_start(&pipeline->thread, &cpus, STACK_BYTES, serve, pipeline));
    pipeline->threaded = true;
    return KILN_OK;
}

static void unlock_and_wake(kiln_pipeline *pipeline)
{
    pthread_mutex_unlock(&pipeline->lock);
    pthread_cond_signal(&pipeline->queued);
}

void runner_stop(kiln_pipeline *pipeline)
{
    if (!pipeline->threaded)
        return;
    pthread_mutex_lock(&pipeline->lock);
    pipeline->closing = true;
    unlock_and_wake(pipeline);
    pthread_join(pipeline->thread, NULL);
}

void runner_submit(kiln_job *job)
{
    if (!job->pipeline->threaded) {
        run(job);
        return;
    }
    pthread_mutex_lock(&job->pipeline->lock);
    job->progress = PROGRESS_QUEUED;
    job->blocking = false;
    unlock_and_wake(job->pipeline);
}

void runner_await_result(kiln_job *job)
{
    kiln_pipeline *pipeline = job->pipeline;
    pthread_mutex_lock(&pipeline->lock);
    for (int i = 0; i < pipeline->depth; i++) {
        if (pipeline->jobs[i].blocking && pipeline->jobs[i].phase == PHASE_COLLECTED) {
            pipeline->jobs[i].blocking = false;
            pthread_cond_signal(&pipeline->queued);
        }
    }
    while (job->progress == PROGRESS_QUEUED || job->progress == PROGRESS_RUNNING)
        pthread_cond_wait(&pipeline->finished, &pipeline->lock);
    pthread_mutex_unlock(&pipeline->lock);
}

void runner_withdraw(kiln_job *job)
{
    kiln_pipeline *pipeline = job->pipeline;
    if (!pipeline->threaded && job->progress == PROGRESS_STUCK)
        drain(job);
    pthread_mutex_lock(&pipeline->lock);
    if (job->progress == PROGRESS_QUEUED)
        job->progress = PROGRESS_DONE;
    while (job->progress != PROGRESS_DONE)
        pthread_cond_wait(&pipeline->finished, &pipeline->lock);
    pthread_mutex_unlock(&pipeline->lock);
}

void runner_unblock(kiln_job *job)
{
    kiln_pipeline *pipeline = job->pipeline;
    pthread_mutex_lock(&pipeline->lock);
    job->blocking = false;
    if (find_runnable(pipeline))
        pthread_cond_signal(&pipeline->queued);
    pthread_mutex_unlock(&pipeline->lock);
}
