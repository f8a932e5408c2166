#include "tools/kiln/job.h"

#include "base/clock.h"
#include "src/device/inspect.h"
#include "tools/kiln/value.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kiln_arg as_arg(const struct binding *binding)
{
    return field_is_buffer(binding->field)
               ? kiln_arg_buffer(binding->on_device, binding->input.bytes)
               : value_as_arg(binding->field, &binding->input);
}

void job_list_arguments(const struct job *job, kiln_arg args[LAYOUT_MAX_ARGUMENTS])
{
    for (size_t i = 0; i < job->bindings.argument_count; i++)
        args[i] = as_arg(&job->bindings.items[i]);
}

kiln_status job_specialize(struct job *job)
{
    const struct bindings *bindings = &job->bindings;
    kiln_param params[LAYOUT_MAX_ARGUMENTS];
    const size_t count = bindings_as_params(bindings, params);
    TRY(kiln_specialize(job->program, bindings->kernel, params, count, &job->kernel));
    kiln_arg args[LAYOUT_MAX_ARGUMENTS];
    job_list_arguments(job, args);
    TRY(kernel_grid_for(job->kernel, job->grid, args, bindings->argument_count, &job->actual));
    const bool waits = device_options(job->device)->values[OPTION_RTC].number != RTC_AUTO;
    return waits ? kiln_kernel_wait(job->kernel) : KILN_OK;
}

static kiln_status load_buffer(struct job *job, struct binding *binding)
{
    const size_t bytes = binding->input.bytes;
    TRY(fence_allocate(job->device, &binding->input, &binding->on_device, &binding->fence));
    if (binding_is_written(binding))
        return KILN_OK;
    return kiln_copy_to_device(job->stream, binding->on_device, binding->input.data, bytes);
}

static kiln_status job_sync(struct job *job)
{
    const kiln_status status = kiln_stream_sync(job->stream);
    job->stuck = status == KILN_ERR_TIMEOUT;
    return status;
}

/* Each binding's input becomes all of its variable. */
static kiln_status load_variables(struct job *job)
{
    const kiln_field_list *all = &job->bindings.layout->variables;
    TRY(kiln_program_variable(job->program, all->fields->name, &job->variables, NULL));
    if (!(job->start_values = malloc(all->bytes + 1)))
        return FAIL_NO_MEMORY();
    TRY(kiln_copy_to_host(job->stream, job->start_values, job->variables, all->bytes));
    TRY(job_sync(job));
    for (size_t i = job->bindings.argument_count; i < job->bindings.held_count; i++) {
        struct binding *binding = &job->bindings.items[i];
        char *start = (char *)job->start_values + binding->field->offset;
        if (binding->text)
            memcpy(start, binding->input.data, binding->input.bytes);
        array_free(&binding->input);
        TRY(value_make_variable(binding->field, &binding->input));
        memcpy(binding->input.data, start, binding->input.bytes);
        binding->on_device = (char *)job->variables + binding->field->offset;
    }
    return KILN_OK;
}

kiln_status job_load_buffers(struct job *job)
{
    TRY(kiln_stream_create(job->device, &job->stream));
    for (size_t i = 0; i < job->bindings.argument_count; i++) {
        struct binding *binding = &job->bindings.items[i];
        const kiln_status status =
            binding_has_buffer(binding) ? load_buffer(job, binding) : KILN_OK;
        if (status != KILN_OK)
            return FAIL(status, "%s: %s", binding->field->name, kiln_last_error());
    }
    return KILN_OK;
}

kiln_status job_load(struct job *job)
{
    TRY(job_load_buffers(job));
    return job->bindings.layout->variables.count > 0 ? load_variables(job) : KILN_OK;
}

static kiln_status check_fence(const struct job *job, const struct binding *binding)
{
    const struct array *array = &binding->input;
    const char *where = fence_find_damage(&binding->fence);
    if (!where)
        return KILN_OK;
    return FAIL(KILN_ERR_HAZARD,
                "%s wrote %s of `%s`, which has %zu element%s: check its indices, and "
                "the sizes that it is given",
                job->bindings.kernel, where, binding->field->name, array->count,
                array->count == 1 ? "" : "s");
}

kiln_status job_check_fences(const struct job *job)
{
    for (size_t i = 0; i < job->bindings.argument_count; i++)
        TRY(check_fence(job, &job->bindings.items[i]));
    return KILN_OK;
}

kiln_status job_fill_parts(struct job *job)
{
    const struct bindings *bindings = &job->bindings;
    const struct binding *parts = bindings_find(bindings, "parts");
    if (!job->library || !parts || !parts->input.data || strstr(bindings->kernel, "_parts"))
        return KILN_OK;
    const struct binding *flags = bindings_find(bindings, "flags");
    const struct binding *source = flags ? flags : bindings_find(bindings, "in");
    const struct binding *n = bindings_find(bindings, "n");
    char name[32];
    snprintf(name, sizeof name, "%s_parts",
             strcmp(job->library, "scan") == 0 ? job->library : bindings->kernel);
    kiln_kernel *first = NULL;
    TRY(kiln_specialize(job->program, name, NULL, 0, &first));
    const kiln_status status =
        KILN_LAUNCH(job->stream, first, kiln_grid_auto(), as_arg(source), as_arg(parts), as_arg(n));
    kiln_kernel_destroy(first);
    TRY(status);
    return kiln_copy_to_host(job->stream, parts->input.data, parts->on_device, parts->input.bytes);
}

kiln_status job_launch(struct job *job, struct lap *lap)
{
    const struct bindings *bindings = &job->bindings;
    kiln_arg args[LAYOUT_MAX_ARGUMENTS];
    job_list_arguments(job, args);
    TRY(job_fill_parts(job));
    for (size_t i = 0; i < bindings->argument_count; i++) {
        const struct binding *binding = &bindings->items[i];
        if (binding_is_written(binding))
            TRY(kiln_copy_to_device(job->stream, binding->on_device, binding->input.data,
                                    binding->input.bytes));
    }
    TRY(kiln_copy_to_device(job->stream, job->variables, job->start_values,
                            bindings->layout->variables.bytes));
    TRY(job_sync(job));

    lap->first = kiln_kernel_tier(job->kernel);
    const int64_t start = clock_now();
    TRY(kiln_launch(job->stream, job->kernel, job->grid, args, bindings->argument_count));
    TRY(job_sync(job));
    lap->nanoseconds = clock_now() - start;
    lap->last = kiln_kernel_tier(job->kernel);
    return job_check_fences(job);
}

kiln_status job_fetch(struct job *job, const struct binding *binding, struct array *array)
{
    const struct array *input = &binding->input;
    *array =
        (struct array){.type = input->type, .shape = input->shape, .descr_utf8 = input->descr_utf8};
    if (input->descr && !(array->descr = strdup(input->descr)))
        return FAIL_NO_MEMORY();
    TRY(array_allocate(array));
    TRY(kiln_copy_to_host(job->stream, array->data, binding->on_device, array->bytes));
    return job_sync(job);
}

void job_free(struct job *job)
{
    for (size_t i = 0; i < job->bindings.argument_count; i++)
        fence_remove(&job->bindings.items[i].fence);
    if (job->stuck) /* closing would wait for the launch, which may still use all this */
        return;
    for (size_t i = 0; i < job->bindings.argument_count; i++) /* or check=on would list them */
        if (job->bindings.items[i].on_device && !job->bindings.items[i].fence.wall)
            kiln_free(job->device, job->bindings.items[i].on_device);
    free(job->start_values);
    kiln_stream_destroy(job->stream);
    kiln_kernel_destroy(job->kernel);
    kiln_program_destroy(job->program);
    kiln_device_close(job->device);
    bindings_free(&job->bindings);
}
