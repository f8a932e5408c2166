#include "apps/reco/commands.h"
#include "apps/reco/score.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#define PROGRESS_DELAY 0.5 /* seconds before the first, and between any two */

static const char *const state_names[STATE_SIZE] = {"y", "z", "slope_y", "slope_z"};

struct demo {
    struct frames frames;
    struct score score;
    int64_t next_event;
    struct timespec start;
    double seconds, progress_seconds;
    bool on_terminal;
};

static enum reading batch_fill(struct reco *reco, kiln_job *job, void *user)
{
    const struct settings *settings = reco->settings;
    struct demo *demo = user;
    /* By the most pixels that an event can have, so that a batch's size is known beforehand. */
    const int64_t fitting =
        BATCH_PIXELS / (settings->planes * (4 * settings->tracks + settings->noise));
    const int64_t count = MIN(MIN(settings->batch, fitting), settings->events - demo->next_event);
    if (count == 0)
        return READ_END;
    struct particle *particles =
        reco_make_notes(reco, job, (size_t)(count * settings->tracks) * sizeof *particles);
    if (!particles)
        return READ_FAILED;
    demo->frames.frame_count = demo->frames.pixel_count = 0;
    for (int64_t i = 0; i < count; i++)
        if (!simulation_event(settings, &reco->telescope, demo->next_event++, &demo->frames,
                              particles + i * settings->tracks))
            return READ_FAILED;
    return reco_put_frames(reco, job, &demo->frames) ? READ_ONE : READ_FAILED;
}

static void progress_show(struct demo *demo, int64_t events)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    demo->seconds = (double)(now.tv_sec - demo->start.tv_sec) +
                    1e-9 * (double)(now.tv_nsec - demo->start.tv_nsec);
    if (!demo->on_terminal || demo->seconds < demo->progress_seconds + PROGRESS_DELAY)
        return;
    demo->progress_seconds = demo->seconds;
    const double share = (double)demo->score.events / (double)events;
    fprintf(stderr, "\r%" PRId64 " of %" PRId64 " events (%.0f%%), %.0f s left\033[K",
            demo->score.events, events, floor(100 * share), demo->seconds * (1 / share - 1));
}

static bool batch_score(struct reco *reco, kiln_job *job, void *user)
{
    struct demo *demo = user;
    const struct particle *particles = reco_read_notes(reco, job);
    if (!particles)
        return false;
    const struct follower *follower = kiln_job_instance(job, reco->follower, 0);
    const struct fitter *fitter = kiln_job_instance(job, reco->fitter, 0);
    for (int32_t i = 0; i < follower->event_count; i++)
        score_event(&demo->score, reco->settings, particles + i * reco->settings->tracks,
                    fitter->states, fitter->quality, follower->first_track[i],
                    follower->first_track[i + 1]);
    progress_show(demo, reco->settings->events);
    return true;
}

/* ---- The summary. A mean of nothing is NaN, which JSON has as null. ---- */

static double ratio(double sum, int64_t count)
{
    return count > 0 ? sum / (double)count : NAN;
}

static double pull_mean(const struct score *score, int i)
{
    return ratio(score->pull_sum[i], score->matched);
}

static double pull_width(const struct score *score, int i)
{
    const double mean = pull_mean(score, i);
    return sqrt(fabs(ratio(score->pull_squares[i], score->matched) - mean * mean));
}

static bool text_print(struct reco *reco, const struct demo *demo)
{
    const struct score *score = &demo->score;
    printf("events        %" PRId64 "\n", score->events);
    printf("particles     %" PRId64 "\n", score->particles);
    printf("tracks        %" PRId64 "\n", score->tracks);
    printf("efficiency    %.2f%%\n", 100 * ratio((double)score->matched, score->particles));
    printf("fakes         %" PRId64 "\n", score->tracks - score->matched);
    if (score->matched > 0) {
        printf("chi2/ndf      %.3f\n", ratio(score->chi2, score->ndf));
        for (int i = 0; i < STATE_SIZE; i++)
            printf("pull %-9smean %+.3f, width %.3f\n", state_names[i], pull_mean(score, i),
                   pull_width(score, i));
    }
    printf("checksum      %016" PRIx64 "\n", score->checksum);
    if (reco->settings->timing == TIMING_OFF)
        return true;
    printf("\n%.3f s and %.0f events a second, with simulation and scoring; %" PRId64
           " batches were retried larger.\n\n",
           demo->seconds, (double)score->events / demo->seconds, reco->retries);
    const char *report = reco_report(reco, reco->settings->timing);
    if (report)
        fputs(report, stdout);
    return report != NULL;
}

static json_t *timing_pack(struct reco *reco, const struct demo *demo)
{
    const char *report = reco_report(reco, TIMING_JSON);
    return report ? json_pack("{sf sf sI so}", "seconds", demo->seconds, "events_per_second",
                              (double)demo->score.events / demo->seconds, "retries",
                              (json_int_t)reco->retries, "report", json_loads(report, 0, NULL))
                  : NULL;
}

static bool json_print(struct reco *reco, const struct demo *demo)
{
    const struct score *score = &demo->score;
    json_t *pulls = json_object();
    int failed = 0;
    for (int i = 0; i < STATE_SIZE; i++)
        failed |= json_object_set_new(pulls, state_names[i],
                                      json_pack("{so? so?}", "mean", json_real(pull_mean(score, i)),
                                                "width", json_real(pull_width(score, i))));
    json_t *all =
        json_pack("{sI sI sI sf sI so? so so}", "events", (json_int_t)score->events, "particles",
                  (json_int_t)score->particles, "tracks", (json_int_t)score->tracks, "efficiency",
                  ratio((double)score->matched, score->particles), "fakes",
                  (json_int_t)(score->tracks - score->matched), "chi2_per_ndf",
                  json_real(ratio(score->chi2, score->ndf)), "pulls", pulls, "checksum",
                  json_sprintf("%016" PRIx64, score->checksum));
    if (reco->settings->timing != TIMING_OFF)
        failed |= json_object_set_new(all, "timing", timing_pack(reco, demo));
    char *text = failed ? NULL : json_dumps(all, JSON_INDENT(2));
    json_decref(all);
    if (!text)
        return FAIL("there is no memory for the summary");
    puts(text);
    free(text);
    return true;
}

static bool demo_run(struct reco *reco)
{
    static const struct batch_calls calls = {batch_fill, batch_score};
    struct demo demo = {.on_terminal = isatty(STDERR_FILENO)};
    clock_gettime(CLOCK_MONOTONIC, &demo.start);
    const bool ok = reco_run(reco, &calls, &demo);
    if (demo.progress_seconds > 0)
        fputs("\r\033[K", stderr);
    frames_free(&demo.frames);
    return ok && (reco->settings->json ? json_print(reco, &demo) : text_print(reco, &demo));
}

int demo_command(const struct settings *settings)
{
    struct telescope telescope;
    simulation_telescope(&telescope, settings);
    struct reco reco;
    int status = reco_open(&reco, settings, &telescope);
    if (status == EXIT_SUCCESS && !demo_run(&reco))
        status = EXIT_FAILURE;
    reco_close(&reco);
    return status;
}
