#include "apps/reco/steps.h"

#include <stdlib.h>

#define HEADROOM 1.25 /* over what overflowed, so that a like batch fits */

/* For calls that check the user's options. */
static int exit_status(kiln_status status)
{
    if (succeeded(status))
        return EXIT_SUCCESS;
    return status == KILN_ERR_INVALID || status == KILN_ERR_NOT_FOUND ? EXIT_USAGE : EXIT_FAILURE;
}

int reco_open(struct reco *reco, const struct settings *settings, const struct telescope *telescope)
{
    *reco = (struct reco){.settings = settings, .scale = 1};
    if (telescope)
        reco->telescope = *telescope;
    const char *options[MAX_OPTIONS + 2] = {settings->timing ? "timers=on" : "timers=off"};
    for (int i = 0; i < settings->option_count; i++)
        options[i + 1] = settings->options[i];
    kiln_status status = kiln_pipeline_open(settings->device, options, &reco->pipeline);
    if (status != KILN_OK)
        return exit_status(status);
    if (!steps_declare(reco))
        return EXIT_FAILURE;

    /* The first job checks the steps that --place names, which is due before any output. */
    kiln_job *job = NULL;
    status = kiln_job_begin(reco->pipeline, NULL, &job);
    if (status == KILN_OK)
        kiln_job_release(job);
    return exit_status(status);
}

void reco_close(struct reco *reco)
{
    kiln_pipeline_close(reco->pipeline);
}

/* The scale that an overflow asks for lasts, since later batches tend to be like this one. */
static bool job_finish(struct reco *reco, kiln_job *job)
{
    kiln_status status;
    int64_t raised[4];
    while ((status = kiln_job_collect(job)) == KILN_ERR_KERNEL &&
           kiln_last_raise(raised) == KILN_OK && raised[0] == RAISE_OVERFLOW) {
        const double wanted = HEADROOM * (double)raised[1] / (double)raised[3];
        reco->scale = wanted > reco->scale ? wanted : reco->scale;
        reco->retries++;
        if (!succeeded(kiln_pipeline_scale(reco->pipeline, reco->scale)) ||
            !succeeded(kiln_job_retry(job, 1)))
            return false;
    }
    return succeeded(status);
}

static enum reading job_start(struct reco *reco, const struct batch_calls *calls, void *user)
{
    kiln_job *job = NULL;
    if (!succeeded(kiln_job_begin(reco->pipeline, NULL, &job)))
        return READ_FAILED;
    enum reading reading = calls->fill(reco, job, user);
    if (reading == READ_ONE && !succeeded(kiln_job_submit(job, reco->chain)))
        reading = READ_FAILED;
    if (reading != READ_ONE)
        kiln_job_release(job);
    return reading;
}

bool reco_run(struct reco *reco, const struct batch_calls *calls, void *user)
{
    enum reading reading = READ_ONE;
    for (;;) {
        while (reading == READ_ONE && !kiln_pipeline_is_full(reco->pipeline))
            reading = job_start(reco, calls, user);
        kiln_job *job = kiln_pipeline_oldest(reco->pipeline);
        if (!job)
            return reading == READ_END;
        const bool ok = job_finish(reco, job) && calls->take(reco, job, user);
        kiln_job_release(job);
        if (!ok)
            return false;
    }
}

const char *reco_report(struct reco *reco, enum timing form)
{
    const char *const options[] = {form == TIMING_JSON ? "format=json" : "format=table", NULL};
    const char *text = NULL;
    return succeeded(kiln_pipeline_report(reco->pipeline, options, &text)) ? text : NULL;
}
