#include "tools/kiln/tune/reference.h"

#include "base/common.h"
#include "base/pages.h"
#include "tools/kiln/scoped.h"
#include "tools/kiln/value.h"

#include <stdlib.h>
#include <sys/mman.h>

/* ---- Shared memory ---- */

static kiln_status share(size_t bytes, char **out)
{
    void *memory = mmap(NULL, bytes + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *out = memory == MAP_FAILED ? NULL : memory;
    return *out ? KILN_OK : FAIL_NO_MEMORY();
}

static void unshare_memory(size_t bytes, char **memory)
{
    if (*memory)
        munmap(*memory, bytes + 1);
    *memory = NULL;
}

/* So that no stray write of a kernel's can change what all are compared with. */
static void protect(size_t bytes, char *memory, bool is_protected)
{
    if (memory)
        mprotect(memory, bytes + 1, is_protected ? PROT_READ : PROT_READ | PROT_WRITE);
}

static kiln_status share_result(const struct bindings *bindings, struct binding *binding)
{
    struct array *result = &binding->result;
    const struct array *input = &binding->input;
    if (bindings_is_variable(bindings, (size_t)(binding - bindings->items))) {
        TRY(value_make_variable(binding->field, result));
        free(result->data);
        result->data = NULL;
        if (!input->data) /* so that it counts as written */
            TRY(array_allocate(&binding->input));
    } else {
        *result = (struct array){input->type, input->shape, input->count, input->bytes,
                                 .descr_utf8 = input->descr_utf8};
        if (input->descr && !(result->descr = strdup(input->descr)))
            return FAIL_NO_MEMORY();
    }
    return share(result->bytes, &result->data);
}

/* Whether no other argument has the same buffer. */
static bool is_alone(const struct space *space, size_t index)
{
    for (size_t i = 0; i < space->job.bindings.argument_count; i++)
        if (i != index && space->owners[i] == space->owners[index])
            return false;
    return true;
}

kiln_status reference_share(struct reference *reference)
{
    struct bindings *bindings = &reference->space->job.bindings;
    for (size_t i = 0; i < bindings->held_count; i++) {
        struct binding *binding = &bindings->items[i];
        if (bindings_is_variable(bindings, i) || binding_is_written(binding))
            TRY(share_result(bindings, binding));
        if (i < bindings->argument_count && binding->result.data && !reference->is_ignored[i] &&
            binding->field->role == KILN_ROLE_OUT && is_alone(reference->space, i))
            TRY(share(binding->result.bytes, &reference->junk[i]));
    }
    return KILN_OK;
}

void reference_unshare(struct reference *reference)
{
    struct bindings *bindings = &reference->space->job.bindings;
    for (size_t i = 0; i < bindings->held_count; i++) {
        struct array *result = &bindings->items[i].result;
        unshare_memory(result->bytes, &result->data);
        if (i < bindings->argument_count)
            unshare_memory(result->bytes, &reference->junk[i]);
    }
}

bool reference_has_junk(const struct reference *reference)
{
    for (size_t i = 0; i < COUNT_OF(reference->junk); i++)
        if (reference->junk[i])
            return true;
    return false;
}

kiln_status reference_load(struct reference *reference, bool is_gpu)
{
    const struct job *job = &reference->space->job;
    size_t largest = 0;
    for (size_t i = 0; i < job->bindings.held_count; i++) {
        const struct binding *binding = &job->bindings.items[i];
        largest = MAX(largest, MAX(binding->input.bytes, binding->result.bytes));
        protect(binding->result.bytes, binding->result.data, true);
    }
    if (!(reference->fetched = pages_map(largest + 1, 0)))
        return FAIL_NO_MEMORY();
    if (is_gpu) /* which makes copies faster, if it works */
        kiln_host_register(job->device, reference->fetched, largest + 1);
    return KILN_OK;
}

/* ---- Comparing ---- */

static kiln_status fetch(const struct reference *reference, size_t index, size_t bytes)
{
    const struct job *job = &reference->space->job;
    const struct binding *binding = &job->bindings.items[index];
    TRY(bindings_is_variable(&job->bindings, index)
            ? kiln_read_variable(job->stream, job->program, binding->field->name, 0,
                                 reference->fetched, bytes)
            : kiln_copy_to_host(job->stream, reference->fetched, binding->on_device, bytes));
    return kiln_stream_sync(job->stream);
}

kiln_status reference_keep(const struct reference *reference)
{
    const struct bindings *bindings = &reference->space->job.bindings;
    for (size_t i = 0; i < bindings->held_count; i++) {
        const struct array *result = &bindings->items[i].result;
        if (!result->data)
            continue;
        TRY(fetch(reference, i, result->bytes));
        protect(result->bytes, result->data, false);
        memcpy(result->data, reference->fetched, result->bytes);
        protect(result->bytes, result->data, true);
    }
    return KILN_OK;
}

static kiln_status compare(const struct reference *reference, size_t index,
                           const struct array *expected, struct tolerance tolerance,
                           struct text *out)
{
    size_t first = 0;
    TRY(fetch(reference, index, expected->bytes));
    const size_t count = compare_arrays(expected, reference->fetched, tolerance, &first);
    if (count == 0)
        return KILN_OK;
    text_add(out, reference->space->job.bindings.items[index].field->name);
    array_locate(expected, first, out);
    text_add(out, " is ");
    element_format(expected->type, reference->fetched + first * expected->type.size, out);
    text_add(out, ", not ");
    element_format(expected->type, array_at(expected, first), out);
    text_format(out, " (%zu of %zu elements differ)", count, expected->count);
    return text_check(out);
}

kiln_status reference_compare(const struct reference *reference, struct text *difference)
{
    const struct bindings *bindings = &reference->space->job.bindings;
    for (size_t i = 0; i < bindings->held_count && difference->length == 0; i++)
        if (bindings->items[i].result.data && !reference->is_ignored[i])
            TRY(compare(reference, i, &bindings->items[i].result, reference->tolerance,
                        difference));
    return KILN_OK;
}

kiln_status reference_check_inputs(const struct reference *reference)
{
    const struct bindings *bindings = &reference->space->job.bindings;
    for (size_t i = 0; i < bindings->argument_count; i++) {
        const struct binding *binding = &bindings->items[i];
        SCOPED(text) difference = {0};
        if (binding->on_device && !binding->result.data && !reference->is_ignored[i] &&
            is_alone(reference->space, i))
            TRY(compare(reference, i, &binding->input, (struct tolerance){0}, &difference));
        if (difference.length > 0)
            return FAIL(KILN_ERR_HAZARD, "it wrote to an input: %s", difference.data);
    }
    return KILN_OK;
}

/* ---- Junk ---- */

void reference_spread_junk(const struct reference *reference)
{
    const struct bindings *bindings = &reference->space->job.bindings;
    for (size_t i = 0; i < bindings->argument_count; i++) {
        const struct array result = bindings->items[i].result;
        char *junk = reference->junk[i];
        for (size_t at = 0; junk && at < result.bytes; at++)
            junk[at] = (char)~result.data[at];
    }
}

kiln_status reference_trim_junk(const struct reference *reference)
{
    const struct bindings *bindings = &reference->space->job.bindings;
    for (size_t i = 0; i < bindings->argument_count; i++) {
        const struct array *result = &bindings->items[i].result;
        const size_t size = result->type.size;
        if (!reference->junk[i])
            continue;
        TRY(fetch(reference, i, result->bytes));
        for (size_t at = 0; at < result->bytes; at += size)
            if (memcmp(reference->fetched + at, result->data + at, size) != 0)
                memcpy(reference->junk[i] + at, bindings->items[i].input.data + at, size);
    }
    return KILN_OK;
}
