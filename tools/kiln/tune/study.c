#include "tools/kiln/tune/study.h"

#include "base/clock.h"
#include "base/common.h"
#include "tools/kiln/report.h"
#include "tools/kiln/scoped.h"
#include "tools/kiln/tune/plan.h"
#include "tools/kiln/tune/search.h"

#include <stdlib.h>
#include <unistd.h>

#define BUILDS_PER_JOB 4 /* in a batch, at whose end most builders wait for the last */
#define RACE_SHARE 0.15  /* of the budget */

/* Without --timeout. The others' limits are multiples of what the default has taken. */
#define DEFAULT_LAUNCH_LIMIT (60 * SECOND)
#define LEAST_LAUNCH_LIMIT (2 * SECOND)
#define LEAST_BUILD_LIMIT (20 * SECOND)
#define LIMIT_FACTOR 20

#define WARM_UP (10 * MILLISECOND) /* since a device slows down while it is idle */

/* ---- Progress ---- */

static void show_progress(void *context)
{
    struct study *study = context;
    const struct trials *trials = &study->trials;
    const int64_t now = clock_now();
    const bool is_terminal = isatty(STDERR_FILENO);
    if (now < study->next_line)
        return;
    study->next_line = now + (is_terminal ? SECOND / 10 : 2 * SECOND);
    const size_t tried = trials_count_tried(trials);
    fprintf(stderr, "%s%3.0f s  %-8s  %zu of %.6g tried, %zu rejected", is_terminal ? "\r" : "",
            (double)(now - study->started) / SECOND, study->stage, tried,
            MAX(space_size(&study->space), (double)tried), tried - trials_count(trials, FATE_OK));
    if (study->best > 0)
        fprintf(stderr, ", best %s", report_seconds(study->best).text);
    fputs(is_terminal ? "\033[K" : "\n", stderr);
}

/* ---- What a search depends on ---- */

static kiln_status find_source(const struct space *space, struct key *out)
{
    struct survey *survey = NULL;
    TRY(plan_survey(space, NULL, &survey));
    *out = survey_key(survey, NULL);
    survey_destroy(survey);
    return KILN_OK;
}

/* Each setting is read from the files anew. */
static kiln_status check_source(const struct study *study)
{
    struct key now;
    TRY(find_source(&study->space, &now));
    return key_equal(now, study->source)
               ? KILN_OK
               : FAIL(KILN_ERR_INVALID, "%s or a header of it has changed during the search",
                      study->space.request->operands.items[0]);
}

static void add_words(struct key *key, const struct words *words, const char *left_out)
{
    for (size_t i = 0; i < words->count; i++)
        if (!left_out || !starts_with(words->items[i], left_out))
            key_add_string(key, words->items[i]);
    key_add_string(key, "");
}

/* Contents count and paths do not, since a program may hand its arrays over in temporary files. */
static struct key identify(const struct study *study)
{
    const struct space *space = &study->space;
    const struct device_facts *device = &study->crew.device;
    const struct setting usual = space_default(space);
    const int64_t numbers[] = {device->threads, device->rtc, device->bake, study->timeout,
                               study->launches};
    struct key key = study->source;
    key_add_string(&key, kiln_version());
    key_add_string(&key, device->name);
    key_add(&key, &device->compiler, sizeof device->compiler);
    key_add(&key, numbers, sizeof numbers);
    key_add(&key, &study->crew.watch.reference.tolerance, sizeof(struct tolerance));
    key_add(&key, &usual, sizeof usual);
    key_add(&key, space->owners, sizeof space->owners);
    key_add_string(&key, space->request->operands.items[1]);
    add_words(&key, &space->request->program_options, "include=");
    add_words(&key, &space->request->overs, NULL);
    add_words(&key, &space->request->ignores, NULL);
    add_words(&key, &space->request->bakes, NULL);
    for (size_t i = 0; i < space->axis_count; i++)
        key_add_string(&key, space->axes[i].unlisted ? space->axes[i].unlisted : "");
    for (size_t i = 0; i < FORMULA_COUNT; i++)
        key_add_string(&key, text_string(&space->formulas[i]));
    for (size_t i = 0; i < space->job.bindings.count; i++) {
        const struct binding *binding = &space->job.bindings.items[i];
        key_add_string(&key, binding->field->name);
        key_add(&key, binding->input.data ? binding->input.data : "null",
                binding->input.data ? binding->input.bytes : 5);
    }
    return key;
}

/* ---- The stages ---- */

/* A setting's first run. A GPU's inputs take long to fetch, so only the race checks those. */
static kiln_status screen(struct study *study, struct trial *trial)
{
    const struct task task = {.outputs = OUTPUTS_COMPARE,
                              .checks_inputs = !study->crew.watch.is_gpu,
                              .bar = study->best,
                              .launches = study->launches,
                              .duration = MILLISECOND};
    struct answer answer;
    TRY(crew_run(&study->crew, trial, task, &answer));
    if (answer.fate != FATE_OK)
        return KILN_OK;
    trial->fate = FATE_OK;
    trial->seconds = answer.seconds;
    trial->fastest = answer.fastest;
    study->best = study->best > 0 ? MIN(study->best, answer.seconds) : answer.seconds;
    return KILN_OK;
}

static kiln_status check_default(const struct study *study)
{
    const struct trial *usual = study->trials.usual;
    SCOPED(text) setting = {0};
    if (usual->fate == FATE_OK)
        return KILN_OK;
    if (usual->fate == FATE_PENDING)
        return FAIL(KILN_ERR_UNAVAILABLE, "interrupted before the default setting had run");
    setting_describe(&study->space, &usual->setting, &setting);
    if (usual->fate == FATE_DIFFERS)
        return FAIL(KILN_ERR_HAZARD,
                    "the default setting (%s) differs from itself between runs: %s\n"
                    "Give --rtol or --atol for sums of floats by atomics, or --ignore for scratch "
                    "memory. `kiln run --check` finds races.",
                    text_string(&setting), usual->reason);
    return FAIL(usual->status,
                "the default setting (%s), with which all are compared, does not work: %s%s",
                text_string(&setting), usual->reason,
                usual->fate == FATE_HUNG ? "; --timeout allows more" : "");
}

/* Only a native compiler can tell that a source which it gets as written needs a define. */
static kiln_status build_default(struct study *study)
{
    struct space *space = &study->space;
    struct trial first = {.setting = space_default(space)}, *pointer = &first;
    const int64_t start = clock_now();
    const kiln_status status = crew_build(&study->crew, &pointer, 1, CLOCK_NEVER);
    free(first.reason);
    TRY(status);
    FOR_AXES(axis, space)
        if (first.fate == FATE_COMPILE && axis->usual == axis->count && !axis->unlisted)
            axis->usual = 0;
    const struct setting usual = space_default(space);
    TRY(trials_add(&study->trials, &usual, &study->trials.usual));
    study->trials.usual->is_built = first.is_built;
    study->trials.usual->is_barred = !setting_is_allowed(space, &usual);
    TRY(crew_build(&study->crew, &study->trials.usual, 1, CLOCK_NEVER));
    study->crew.build_limit = MAX(LEAST_BUILD_LIMIT, LIMIT_FACTOR * (clock_now() - start));
    return KILN_OK;
}

/* A default that reads its KILN_OUT buffers may fail on junk, and then none is used. */
static kiln_status try_junk(struct crew *crew, const struct setting *usual)
{
    static const enum outputs steps[] = {OUTPUTS_FIND_JUNK, OUTPUTS_COMPARE};
    crew->uses_junk = reference_has_junk(&crew->watch.reference);
    for (size_t i = 0; i < COUNT_OF(steps) && crew->uses_junk; i++) {
        struct trial trial = {.setting = *usual};
        struct answer answer;
        TRY(crew_run(crew, &trial, (struct task){.outputs = steps[i]}, &answer));
        free(trial.reason);
        crew->uses_junk = answer.fate == FATE_OK;
    }
    return KILN_OK;
}

static kiln_status run_default(struct study *study)
{
    struct crew *crew = &study->crew;
    struct answer answer = {0};
    study->stage = "default";
    crew->launch_limit = study->timeout ? study->timeout : DEFAULT_LAUNCH_LIMIT;
    TRY(crew_start_runner(crew));
    TRY(build_default(study));
    struct trial *usual = study->trials.usual;
    if (usual->is_built)
        TRY(crew_run(crew, usual, (struct task){.outputs = OUTPUTS_KEEP}, &answer));
    if (answer.fate == FATE_OK)
        TRY(screen(study, usual));
    if (!study->timeout)
        crew->launch_limit =
            MAX(LEAST_LAUNCH_LIMIT, (int64_t)(LIMIT_FACTOR * usual->seconds * SECOND));
    TRY(check_default(study));
    return try_junk(crew, &usual->setting);
}

static kiln_status try_batch(struct study *study, struct trial **batch, size_t count,
                             int64_t deadline)
{
    struct trials *trials = &study->trials;
    study->stage = "building";
    TRY(crew_build(&study->crew, batch, count, deadline));
    study->stage = "timing";
    if (study->crew.watch.is_gpu && trials->usual->seconds * SECOND < WARM_UP)
        TRY(crew_run(&study->crew, trials->usual, (struct task){.duration = WARM_UP},
                     &(struct answer){0}));
    /* A build that the deadline has overtaken is worth the little time that its run takes. */
    const int64_t end =
        MAX(deadline, clock_now()) + (int64_t)(RACE_SHARE / 3 * (double)study->budget);
    for (size_t i = 0; i < count; i++) {
        if (batch[i]->is_built && clock_now() < end)
            TRY(screen(study, batch[i]));
        TRY(check_source(study));
        tuning_journal_add(&study->journal, &study->space, batch[i]);
    }
    return check_default(study);
}

static kiln_status run_search(struct study *study)
{
    const int64_t deadline = study->started + (int64_t)((1 - RACE_SHARE) * (double)study->budget);
    struct search search = search_begin(&study->trials);
    struct trial *batch[BUILDS_PER_JOB * MAX_JOBS];
    if (trials_rank(&study->trials) > 0)
        study->best = study->trials.items[0]->seconds;
    /* Even the least budget gets somewhere, so that running again does. */
    for (bool is_first = true; !search_is_exhausted(&search) && !crew_interruption() &&
                               (is_first || clock_now() < deadline);
         is_first = false) {
        size_t count = 0;
        const bool is_late = clock_now() >= deadline;
        TRY(search_propose(&search, batch, (is_late ? 1 : BUILDS_PER_JOB) * study->crew.jobs,
                           &count));
        if (count > 0)
            TRY(try_batch(study, batch, count, is_late ? CLOCK_NEVER / 2 : deadline));
        show_progress(study);
    }
    study->ranking.is_exhaustive =
        search_is_exhausted(&search) && trials_count(&study->trials, FATE_PENDING) == 0;
    return KILN_OK;
}

static kiln_status run_race(struct study *study)
{
    struct trials *trials = &study->trials;
    study->stage = "final";
    TRY(race_run(&study->crew, trials, study->started + study->budget, &study->ranking.race));
    TRY(check_source(study));
    trials_rank(trials);
    for (size_t i = 0; i < trials->count; i++) /* those that have failed only now */
        if (trials->items[i]->fate != FATE_OK && trials->items[i]->seconds > 0)
            tuning_journal_add(&study->journal, &study->space, trials->items[i]);
    return check_default(study);
}

static kiln_status keep_winners_outputs(struct study *study)
{
    const struct request *request = study->space.request;
    struct trial *winner = study->trials.items[0];
    if (request->saves.count + request->prints.count > 0)
        TRY(crew_run(&study->crew, winner, (struct task){.outputs = OUTPUTS_KEEP},
                     &(struct answer){0}));
    return winner->fate == FATE_OK
               ? KILN_OK
               : FAIL(winner->status, "the best setting has failed after all: %s", winner->reason);
}

static kiln_status check_allowed(const struct study *study)
{
    const struct trials *trials = &study->trials;
    if (trials->count == 1 && study->ranking.is_exhaustive &&
        (trials->usual->is_barred || !setting_is_listed(&study->space, &trials->usual->setting)))
        return FAIL(KILN_ERR_INVALID, "--where allows no setting");
    return KILN_OK;
}

static kiln_status run_stages(struct study *study)
{
    const struct request *request = study->space.request;
    TRY(find_source(&study->space, &study->source));
    TRY(tuning_journal_open(&study->journal, request->device_options.items, identify(study),
                            request->values[FLAG_FRESH]));
    TRY(words_add(&study->crew.options, "cache_dir=", study->journal.builds.data, ""));
    TRY(reference_share(&study->crew.watch.reference));
    TRY(run_default(study));
    TRY(tuning_journal_replay(&study->journal, &study->trials, &study->ranking.resumed));
    TRY(run_search(study));
    TRY(check_allowed(study));
    TRY(run_race(study));
    return keep_winners_outputs(study);
}

kiln_status study_run(struct study *study)
{
    study->trials.space = &study->space;
    study->crew.tick = show_progress;
    study->crew.context = study;
    study->ranking = (struct ranking){.trials = &study->trials, .device = study->crew.device.name};
    study->next_line = clock_now() + SECOND / 2;
    crew_catch_signals();
    const kiln_status status = run_stages(study);
    crew_stop(&study->crew);
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    study->ranking.is_interrupted = crew_interruption() != 0;
    study->ranking.seconds = (double)(clock_now() - study->started) / SECOND;
    return status;
}

void study_end(struct study *study, bool is_finished)
{
    crew_stop(&study->crew);
    tuning_journal_close(&study->journal, is_finished);
    if (study->crew.watch.space)
        reference_unshare(&study->crew.watch.reference);
    words_free(&study->crew.options);
    trials_free(&study->trials);
    plan_free(&study->space);
}
