#include "rtc/jit/attempt.h"

#include "base/clock.h"
#include "base/trace.h"

#define LONGEST_BUILD (600 * SECOND)
#define CLAIM_PAUSE (5 * MILLISECOND)

void attempt_begin(struct attempt *attempt, struct store *store, const struct unit *unit)
{
    *attempt = (struct attempt){.store = store, .unit = unit};
    store_open_claim(store, unit, &attempt->claim);
}

int attempt_descriptor(const struct attempt *attempt)
{
    return attempt->job.running ? attempt->job.process.diagnostics : -1;
}

/* The claim comes first: a holder stores its build before it lets go. */
static kiln_status look_or_start(struct attempt *attempt, struct image **out)
{
    const bool claimed = claim_try(&attempt->claim);
    TRY(store_load(attempt->store, attempt->unit, true, out));
    if (*out || !claimed)
        return KILN_OK;
    const struct compiler *compiler = attempt->unit->toolchain->compiler;
    attempt->started = clock_now();
    TRY(unit_write(attempt->unit, compiler->calls->dialect, &attempt->text));
    attempt->compiling = true;
    return compilation_start(&attempt->job, compiler, unit_request(attempt->unit, &attempt->text));
}

static void keep(struct attempt *attempt)
{
    const struct unit *unit = attempt->unit;
    struct image *image = attempt->job.image;
    image->compile_time = clock_now() - attempt->started;
    log_write(attempt->store->log, KILN_LOG_INFO, "built %s: %s %s%s in %d ms", unit->source->name,
              unit->kernel, image->is_for_device ? "for " : "natively",
              image->is_for_device ? attempt->job.compiler->machine : "",
              (int)(image->compile_time / MILLISECOND));
    store_save(attempt->store, unit, &attempt->job);
}

static kiln_status advance(struct attempt *attempt, bool has_news, struct image **out)
{
    struct compilation *job = &attempt->job;
    *out = NULL;
    if (!attempt->compiling) {
        TRY(look_or_start(attempt, out));
    } else {
        claim_renew(&attempt->claim);
        if (has_news)
            TRY(job->compiler->calls->resume(job));
    }
    if (job->image) {
        keep(attempt);
        *out = job->image;
    } else if (attempt->compiling && clock_now() - attempt->started > LONGEST_BUILD) {
        return FAIL(KILN_ERR_TIMEOUT, "%s did not finish within the limit of %d s",
                    job->compiler->path, (int)(LONGEST_BUILD / SECOND));
    }
    return KILN_OK;
}

kiln_status attempt_continue(struct attempt *attempt, bool has_news, struct image **out)
{
    const kiln_status status = advance(attempt, has_news, out);
    const char *reason = attempt->text.foreign.message;
    /* On a CPU, libtcc's refusal has said the same. */
    if (status == KILN_ERR_COMPILE && reason && attempt->unit->gpu.architecture > 0 &&
        strcmp(reason, kiln_last_error()) != 0)
        return FAIL(status, "%s\n%s", reason, kiln_last_error());
    return status;
}

/* Child processes overlap, so each has a track of its own. */
static void trace_build(const struct attempt *attempt)
{
    const struct log *log = attempt->store->log;
    const struct compilation *job = &attempt->job;
    const pid_t child = job->process.id;
    if (child > 0)
        trace_name_track(log->trace, child, "compiler");
    if (child > 0 || !job->compiler->calls->resume)
        unit_trace(attempt->unit, log, job->running ? "dropped build" : job->compiler->name,
                   attempt->started, child);
}

void attempt_end(struct attempt *attempt)
{
    if (attempt->compiling) {
        trace_build(attempt);
        compilation_end(&attempt->job);
    }
    lang_output_free(&attempt->text);
    claim_close(&attempt->claim);
}

kiln_status attempt_run(struct store *store, const struct unit *unit, struct image **out)
{
    struct attempt attempt;
    attempt_begin(&attempt, store, unit);
    while (!claim_try(&attempt.claim))
        nanosleep(&(struct timespec){0, CLAIM_PAUSE}, NULL);
    const kiln_status status = attempt_continue(&attempt, false, out);
    attempt_end(&attempt);
    return status;
}
