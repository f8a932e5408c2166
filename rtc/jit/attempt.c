#include "rtc/jit/attempt.h"

#include "base/clock.h"
#include "base/trace.h"

#define LONGEST_BUILD (600 * SECOND)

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
    TRY(store_load(attempt->store, attempt->unit, out));
    if (*out || !claimed)
        return KILN_OK;
    attempt->compiling = true;
    attempt->started = clock_now();
    return native_job_start(&attempt->job, attempt->store->compiler, attempt->unit);
}

kiln_status attempt_continue(struct attempt *attempt, bool has_news, struct image **out)
{
    *out = NULL;
    if (!attempt->compiling)
        return look_or_start(attempt, out);
    claim_renew(&attempt->claim);
    if (has_news)
        TRY(native_job_continue(&attempt->job, out));
    const int64_t time = clock_now() - attempt->started;
    if (!*out && time > LONGEST_BUILD)
        return FAIL(KILN_ERR_TIMEOUT, "%s did not finish within the limit of %d s",
                    attempt->store->compiler->path, (int)(LONGEST_BUILD / SECOND));
    if (!*out)
        return KILN_OK;
    const struct unit *unit = attempt->unit;
    log_write(attempt->store->log, KILN_LOG_INFO, "built %s%s%s natively in %d ms",
              unit->source->name, *unit->kernel ? ": " : "", unit->kernel,
              (int)(time / MILLISECOND));
    (*out)->compile_time = time;
    const struct native_job *job = &attempt->job;
    store_save(attempt->store, unit,
               &(struct product){&job->command, text_string(&job->process.log), job->output, NULL},
               *out);
    return KILN_OK;
}

/* Builds overlap, so each has the track of its compiler's process. */
static void trace_build(const struct attempt *attempt)
{
    const struct log *log = attempt->store->log;
    const pid_t compiler = attempt->job.process.id;
    if (compiler <= 0)
        return;
    trace_name_track(log->trace, compiler, "compiler");
    unit_trace(attempt->unit, log, attempt->job.running ? "dropped build" : "build",
               attempt->started, compiler);
}

void attempt_end(struct attempt *attempt)
{
    if (attempt->compiling) {
        trace_build(attempt);
        native_job_end(&attempt->job);
    }
    claim_close(&attempt->claim);
}
