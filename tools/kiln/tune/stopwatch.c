#include "tools/kiln/tune/stopwatch.h"

#include "base/clock.h"
#include "base/common.h"
#include "tools/kiln/crash.h"
#include "tools/kiln/scoped.h"
#include "tools/kiln/tune/standings.h"
#include "tools/kiln/tune/worker.h"
#include "tools/kiln/value.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define MAX_SAMPLES 1024
#define CLEARLY_SLOWER 1.5
#define LONG_LAUNCH 0.1 /* in seconds; a cold start adds little to one */

void answer_set_status(struct answer *answer, kiln_status status)
{
    static const enum fate fates[] = {[KILN_OK] = FATE_OK,
                                      [KILN_ERR_INVALID] = FATE_REFUSED,
                                      [KILN_ERR_NO_MEMORY] = FATE_UNLUCKY,
                                      [KILN_ERR_NOT_FOUND] = FATE_REFUSED,
                                      [KILN_ERR_COMPILE] = FATE_COMPILE,
                                      [KILN_ERR_KERNEL] = FATE_FAILED,
                                      [KILN_ERR_HAZARD] = FATE_CRASHED,
                                      [KILN_ERR_TIMEOUT] = FATE_HUNG,
                                      [KILN_ERR_IO] = FATE_UNLUCKY,
                                      [KILN_ERR_UNAVAILABLE] = FATE_UNLUCKY,
                                      [KILN_ERR_DEVICE] = FATE_CRASHED};
    answer->status = status;
    answer->fate = fates[status];
    snprintf(answer->reason, sizeof answer->reason, "%s",
             status == KILN_OK ? "" : kiln_last_error());
}

/* ---- The inputs ---- */

static bool holds_zeros(const struct array *array)
{
    return array->bytes > 0 && *array->data == 0 &&
           memcmp(array->data, array->data + 1, array->bytes - 1) == 0;
}

static kiln_status upload_originals(struct stopwatch *watch)
{
    const struct job *job = &watch->space->job;
    for (size_t i = 0; i < job->bindings.argument_count; i++) {
        const struct array *input = &job->bindings.items[i].input;
        if (watch->originals[i])
            TRY(kiln_copy_to_device(job->stream, watch->originals[i], input->data, input->bytes));
    }
    watch->is_suspect = false;
    return KILN_OK;
}

kiln_status stopwatch_load(struct stopwatch *watch)
{
    struct job *job = &watch->space->job;
    TRY(job_load_buffers(job));
    TRY(kiln_event_create(job->device, &watch->start));
    TRY(kiln_event_create(job->device, &watch->end));
    TRY(reference_load(&watch->reference, watch->is_gpu));
    for (size_t i = 0; i < job->bindings.argument_count; i++) {
        struct binding *binding = &job->bindings.items[i];
        if (!binding_has_buffer(binding))
            continue;
        binding->on_device = job->bindings.items[watch->space->owners[i]].on_device;
        watch->is_zeros[i] = holds_zeros(&binding->input);
        if (watch->is_gpu && !watch->is_zeros[i]) /* with no room for it, the host's copy serves */
            kiln_malloc(job->device, binding->input.bytes, &watch->originals[i]);
    }
    crash_expect(&job->bindings);
    return upload_originals(watch);
}

/* What a launch finds in its buffers. Another setting may have written to the inputs too. */
enum start { START_OUTPUTS_ANEW, START_ALL_ANEW, START_WITH_JUNK };

static kiln_status restore_buffers(const struct stopwatch *watch, enum start start)
{
    const struct job *job = &watch->space->job;
    for (size_t i = 0; i < job->bindings.argument_count; i++) {
        const struct binding *binding = &job->bindings.items[i];
        const size_t bytes = binding->input.bytes;
        const char *junk = start == START_WITH_JUNK ? watch->reference.junk[i] : NULL;
        if (!binding_has_buffer(binding) ||
            (start == START_OUTPUTS_ANEW && !binding_is_written(binding)))
            continue;
        TRY(junk                 ? kiln_copy_to_device(job->stream, binding->on_device, junk, bytes)
            : watch->is_zeros[i] ? kiln_zero(job->stream, binding->on_device, bytes)
            : watch->originals[i]
                ? kiln_copy_on_device(job->stream, binding->on_device, watch->originals[i], bytes)
                : kiln_copy_to_device(job->stream, binding->on_device, binding->input.data, bytes));
    }
    return KILN_OK;
}

/* Each setting's program has variables of its own. This gives them their values, and notes how they
 * then are in the job's `start_values`. */
static kiln_status load_variables(struct job *job, size_t *bytes)
{
    const kiln_declarations *layout = NULL;
    TRY(kiln_program_declarations(job->program, &layout));
    *bytes = layout->variables.bytes;
    if (*bytes == 0)
        return KILN_OK;
    for (size_t i = job->bindings.argument_count; i < job->bindings.held_count; i++) {
        const struct binding *binding = &job->bindings.items[i];
        if (binding->text)
            TRY(kiln_write_variable(job->stream, job->program, binding->field->name, 0,
                                    binding->input.data, binding->input.bytes));
    }
    free(job->start_values);
    if (!(job->start_values = malloc(*bytes)))
        return FAIL_NO_MEMORY();
    TRY(kiln_program_variable(job->program, layout->variables.fields->name, &job->variables, NULL));
    return kiln_copy_to_host(job->stream, job->start_values, job->variables, *bytes);
}

/* ---- Running ---- */

static kiln_status launch(struct stopwatch *watch, const struct task *task, size_t variable_bytes,
                          enum start start, double *seconds)
{
    struct job *job = &watch->space->job;
    kiln_arg args[LAYOUT_MAX_ARGUMENTS];
    job_list_arguments(job, args);
    TRY(restore_buffers(watch, start));
    TRY(job_fill_parts(job));
    if (variable_bytes > 0)
        TRY(kiln_copy_to_device(job->stream, job->variables, job->start_values, variable_bytes));
    if (!watch->is_gpu) /* which is better kept busy, so that it does not wait for the launch */
        TRY(kiln_stream_sync(job->stream));
    worker_allow(task->launch_limit);
    TRY(kiln_event_record(watch->start, job->stream));
    TRY(kiln_launch(job->stream, job->kernel, job->grid, args, job->bindings.argument_count));
    TRY(kiln_event_record(watch->end, job->stream));
    TRY(kiln_stream_sync(job->stream));
    worker_allow(task->build_limit);
    TRY(job_check_fences(job));
    TRY(kiln_event_elapsed(watch->start, watch->end, seconds));
    *seconds = MAX(*seconds, 1e-9);
    return KILN_OK;
}

/* A setting that is wrong only on junk is launched again, to tell that apart. */
static kiln_status launch_and_compare(struct stopwatch *watch, const struct task *task,
                                      size_t variable_bytes, double *seconds, struct answer *answer)
{
    SCOPED(text) on_junk = {0}, on_inputs = {0};
    if (task->uses_junk) {
        TRY(launch(watch, task, variable_bytes, START_WITH_JUNK, seconds));
        TRY(reference_compare(&watch->reference, &on_junk));
    }
    if (!task->uses_junk || on_junk.length > 0) {
        TRY(launch(watch, task, variable_bytes, START_ALL_ANEW, seconds));
        TRY(reference_compare(&watch->reference, &on_inputs));
    }
    if (on_junk.length + on_inputs.length == 0)
        return task->checks_inputs ? reference_check_inputs(&watch->reference) : KILN_OK;
    snprintf(answer->reason, sizeof answer->reason, "%s%.1024s",
             on_inputs.data ? "" : "it skips or reads a KILN_OUT element, so from other contents ",
             on_inputs.data ? on_inputs.data : on_junk.data);
    answer->fate = FATE_DIFFERS;
    return KILN_OK;
}

static kiln_status launch_first(struct stopwatch *watch, const struct task *task,
                                size_t variable_bytes, double *seconds, struct answer *answer)
{
    if (task->outputs == OUTPUTS_COMPARE)
        return launch_and_compare(watch, task, variable_bytes, seconds, answer);
    if (task->outputs == OUTPUTS_FIND_JUNK) {
        reference_spread_junk(&watch->reference);
        TRY(launch(watch, task, variable_bytes, START_WITH_JUNK, seconds));
        return reference_trim_junk(&watch->reference);
    }
    TRY(launch(watch, task, variable_bytes, START_ALL_ANEW, seconds));
    return task->outputs == OUTPUTS_KEEP ? reference_keep(&watch->reference) : KILN_OK;
}

/* The first launch is cold, and counts only if it is long. */
static kiln_status time_launches(struct stopwatch *watch, const struct task *task,
                                 size_t variable_bytes, double first, struct answer *answer)
{
    static double samples[MAX_SAMPLES];
    const int64_t end = clock_now() + task->duration;
    size_t count = first >= LONG_LAUNCH;
    samples[0] = answer->fastest = first;
    for (answer->launches = 1;; answer->launches++, count++) {
        const bool has_lost = task->bar > 0 && answer->fastest > CLEARLY_SLOWER * task->bar;
        if ((int64_t)count >= (has_lost ? 1 : task->launches) && clock_now() >= end)
            break;
        TRY(launch(watch, task, variable_bytes, START_OUTPUTS_ANEW, &samples[count % MAX_SAMPLES]));
        answer->fastest = MIN(answer->fastest, samples[count % MAX_SAMPLES]);
    }
    answer->seconds = count > 0 ? median_of(samples, MIN(count, MAX_SAMPLES)) : first;
    return KILN_OK;
}

static kiln_status run(struct stopwatch *watch, const struct task *task, struct answer *answer)
{
    struct job *job = &watch->space->job;
    size_t variable_bytes = 0;
    double first = 0;
    worker_allow(task->build_limit);
    TRY(setting_prepare(watch->space, &task->setting));
    if (watch->is_suspect)
        TRY(upload_originals(watch));
    TRY(load_variables(job, &variable_bytes));
    TRY(launch_first(watch, task, variable_bytes, &first, answer));
    return answer->fate == FATE_DIFFERS ? KILN_OK
                                        : time_launches(watch, task, variable_bytes, first, answer);
}

void stopwatch_run(struct stopwatch *watch, const struct task *task, struct answer *answer)
{
    const kiln_status status = run(watch, task, answer);
    if (answer->fate != FATE_DIFFERS)
        answer_set_status(answer, status);
    watch->is_suspect = answer->fate != FATE_OK;
    answer->needs_restart =
        watch->is_gpu ? status == KILN_ERR_DEVICE || status == KILN_ERR_KERNEL : watch->is_suspect;
}
