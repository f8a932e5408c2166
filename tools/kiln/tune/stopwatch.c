#include "tools/kiln/tune/stopwatch.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/pages.h"
#include "tools/kiln/crash.h"
#include "tools/kiln/library.h"
#include "tools/kiln/scoped.h"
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

static int compare_doubles(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* ---- The default's outputs ---- */

static kiln_status share_result(const struct bindings *bindings, struct binding *binding)
{
    struct array *result = &binding->result;
    const struct array *input = &binding->input;
    if (bindings_is_variable(bindings, (size_t)(binding - bindings->items))) {
        TRY(value_make_variable(binding->field, result));
        free(result->data);
        if (!input->data && array_allocate(&binding->input) != KILN_OK) /* so that it is written */
            return result->data = NULL, KILN_ERR_NO_MEMORY;
    } else {
        *result = (struct array){input->type, input->shape, input->count, input->bytes,
                                 .descr_utf8 = input->descr_utf8};
        if (input->descr && !(result->descr = strdup(input->descr)))
            return FAIL_NO_MEMORY();
    }
    void *memory =
        mmap(NULL, result->bytes + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    result->data = memory == MAP_FAILED ? NULL : memory;
    return result->data ? KILN_OK : FAIL_NO_MEMORY();
}

kiln_status stopwatch_share_results(struct stopwatch *watch)
{
    struct bindings *bindings = &watch->space->job.bindings;
    for (size_t i = 0; i < bindings->held_count; i++)
        if (bindings_is_variable(bindings, i) || binding_is_written(&bindings->items[i]))
            TRY(share_result(bindings, &bindings->items[i]));
    return KILN_OK;
}

void stopwatch_unshare_results(struct stopwatch *watch)
{
    struct bindings *bindings = &watch->space->job.bindings;
    for (size_t i = 0; i < bindings->held_count; i++) {
        struct array *result = &bindings->items[i].result;
        if (result->data)
            munmap(result->data, result->bytes + 1);
        result->data = NULL;
    }
}

/* So that no stray write of a kernel's can change what all are compared with. */
static void protect_result(const struct array *result, bool is_protected)
{
    mprotect(result->data, result->bytes + 1, is_protected ? PROT_READ : PROT_READ | PROT_WRITE);
}

/* ---- The inputs ---- */

static bool is_buffer(const struct binding *binding)
{
    return field_is_buffer(binding->field) && binding->input.data;
}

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
    size_t largest = 0;
    TRY(job_load_buffers(job));
    TRY(kiln_event_create(job->device, &watch->start));
    TRY(kiln_event_create(job->device, &watch->end));
    for (size_t i = 0; i < job->bindings.held_count; i++) {
        const struct binding *binding = &job->bindings.items[i];
        largest = MAX(largest, binding->result.bytes);
        if (binding->result.data)
            protect_result(&binding->result, true);
        if (i >= job->bindings.argument_count || !is_buffer(binding))
            continue;
        watch->is_zeros[i] = holds_zeros(&binding->input);
        if (watch->is_gpu && !watch->is_zeros[i]) /* with no room for it, the host's copy serves */
            kiln_malloc(job->device, binding->input.bytes, &watch->originals[i]);
    }
    if (!(watch->fetched = pages_map(largest + 1, 0)))
        return FAIL_NO_MEMORY();
    if (watch->is_gpu) /* which makes copies faster, if it works */
        kiln_host_register(job->device, watch->fetched, largest + 1);
    crash_expect(&job->bindings);
    return upload_originals(watch);
}

/* A setting may have cast the const away, so the first launch of the next gets all of them anew. */
static kiln_status restore_buffers(const struct stopwatch *watch, bool restores_all)
{
    const struct job *job = &watch->space->job;
    for (size_t i = 0; i < job->bindings.argument_count; i++) {
        const struct binding *binding = &job->bindings.items[i];
        const size_t bytes = binding->input.bytes;
        if (!is_buffer(binding) || !(restores_all || binding_is_written(binding)))
            continue;
        TRY(watch->is_zeros[i] ? kiln_zero(job->stream, binding->on_device, bytes)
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
                          bool is_first, double *seconds)
{
    struct job *job = &watch->space->job;
    kiln_arg args[LAYOUT_MAX_ARGUMENTS];
    job_list_arguments(job, args);
    TRY(restore_buffers(watch, is_first));
    TRY(library_fill_parts(request_library_name(watch->space->request), job));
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

static kiln_status fetch(struct stopwatch *watch, size_t index)
{
    const struct job *job = &watch->space->job;
    const struct binding *binding = &job->bindings.items[index];
    const size_t bytes = binding->result.bytes;
    TRY(bindings_is_variable(&job->bindings, index)
            ? kiln_read_variable(job->stream, job->program, binding->field->name, 0, watch->fetched,
                                 bytes)
            : kiln_copy_to_host(job->stream, watch->fetched, binding->on_device, bytes));
    return kiln_stream_sync(job->stream);
}

static bool differs(const struct stopwatch *watch, const struct binding *binding,
                    struct answer *answer)
{
    const struct array *expected = &binding->result;
    size_t first = 0;
    const size_t count = compare_arrays(expected, watch->fetched, watch->tolerance, &first);
    SCOPED(text) text = {0};
    if (count == 0)
        return false;
    text_add(&text, binding->field->name);
    array_locate(expected, first, &text);
    text_add(&text, " is ");
    element_format(expected->type, watch->fetched + first * expected->type.size, &text);
    text_add(&text, ", not ");
    element_format(expected->type, array_at(expected, first), &text);
    snprintf(answer->reason, sizeof answer->reason, "%.1024s (%zu of %zu elements differ)",
             text_string(&text), count, expected->count);
    answer->fate = FATE_DIFFERS;
    return true;
}

static kiln_status take_outputs(struct stopwatch *watch, enum outputs outputs,
                                struct answer *answer)
{
    const struct bindings *bindings = &watch->space->job.bindings;
    for (size_t i = 0; i < bindings->held_count && outputs != OUTPUTS_IGNORE; i++) {
        const struct array *result = &bindings->items[i].result;
        if (!result->data || (outputs == OUTPUTS_COMPARE && watch->is_ignored[i]))
            continue;
        TRY(fetch(watch, i));
        if (outputs == OUTPUTS_COMPARE && differs(watch, &bindings->items[i], answer))
            break;
        if (outputs == OUTPUTS_KEEP) {
            protect_result(result, false);
            memcpy(result->data, watch->fetched, result->bytes);
            protect_result(result, true);
        }
    }
    return KILN_OK;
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
        TRY(launch(watch, task, variable_bytes, false, &samples[count % MAX_SAMPLES]));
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
    TRY(launch(watch, task, variable_bytes, true, &first));
    TRY(take_outputs(watch, task->outputs, answer));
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
