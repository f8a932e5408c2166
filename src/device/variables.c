/* A program's variables: CUDA's __device__ and __constant__ ones, or the static ones that the
 * dialect writes. They share one allocation. */
#include "src/device/device.h"

#include <stdlib.h>
#include <string.h>

struct variables {
    refcount owners; /* the program and its kernels */
    kiln_device *device;
    struct module *module;
    pthread_mutex_t lock;
    void *allocation;
    _Atomic(char *) start;
};

kiln_status variables_create(kiln_device *device, struct module *module, struct variables **out)
{
    if (module->declarations.all.variables.count == 0)
        return KILN_OK;
    *out = malloc(sizeof **out);
    if (!*out)
        return FAIL_NO_MEMORY();
    refcount_retain(&module->entry.owners);
    **out = (struct variables){
        .owners = 1, .device = device, .module = module, .lock = PTHREAD_MUTEX_INITIALIZER};
    return KILN_OK;
}

struct variables *variables_share(struct variables *variables)
{
    if (variables)
        refcount_retain(&variables->owners);
    return variables;
}

void variables_release(struct variables *variables)
{
    if (!variables || !refcount_release(&variables->owners))
        return;
    if (!variables->device->closed)
        kiln_free(variables->device, variables->allocation);
    module_release(variables->module);
    pthread_mutex_destroy(&variables->lock);
    free(variables);
}

bool variables_agree(const struct module *left, const struct module *right)
{
    const struct declarations *a = &left->declarations, *b = &right->declarations;
    bool agree = a->all.variables.count == b->all.variables.count;
    for (size_t i = 0; agree && i < a->all.variables.count; i++) {
        const kiln_field *one = &a->all.variables.fields[i], *other = &b->all.variables.fields[i];
        const size_t count = a->initial[i].count;
        agree = strcmp(one->name, other->name) == 0 && one->offset == other->offset &&
                one->type->shape == other->type->shape && count == b->initial[i].count &&
                (count == 0 || memcmp(a->initial[i].bytes, b->initial[i].bytes, count) == 0);
    }
    return agree;
}

static kiln_status queue_start(kiln_stream *stream, const struct declarations *declarations,
                               char *start)
{
    const kiln_field_list *list = &declarations->all.variables;
    TRY(kiln_zero(stream, start, list->bytes));
    for (size_t i = 0; i < list->count; i++)
        TRY(kiln_copy_to_device(stream, start + list->fields[i].offset,
                                declarations->initial[i].bytes, declarations->initial[i].count));
    return kiln_stream_sync(stream);
}

static kiln_status allocate(struct variables *variables)
{
    const struct declarations *declarations = &variables->module->declarations;
    kiln_stream *stream = NULL;
    void *allocation = NULL;
    TRY(kiln_malloc(variables->device, declarations->all.variables.bytes + VARIABLE_MAX_ALIGNMENT,
                    &allocation));
    char *start = (char *)allocation + -(uintptr_t)allocation % VARIABLE_MAX_ALIGNMENT;
    kiln_status status = kiln_stream_create(variables->device, &stream);
    if (status == KILN_OK)
        status = queue_start(stream, declarations, start);
    kiln_stream_destroy(stream);
    if (status != KILN_OK) {
        kiln_free(variables->device, allocation);
        return status;
    }
    variables->allocation = allocation;
    variables->start = start;
    return KILN_OK;
}

kiln_status variables_address(struct variables *variables, void **out)
{
    kiln_status status = KILN_OK;
    if (variables && !variables->start) {
        pthread_mutex_lock(&variables->lock);
        status = variables->start ? KILN_OK : allocate(variables);
        pthread_mutex_unlock(&variables->lock);
    }
    *out = variables ? variables->start : NULL;
    return status == KILN_OK ? status
                             : FAIL(status, "the variables of %s: %s",
                                    variables->module->source.name, kiln_last_error());
}

static kiln_status find(const struct module *module, const char *name, const kiln_field **out)
{
    const kiln_field_list *list = &module->declarations.all.variables;
    for (*out = list->fields; *out < list->fields + list->count; ++*out)
        if (strcmp((*out)->name, name) == 0)
            return KILN_OK;
    struct text names = {0};
    for (size_t i = 0; i < list->count; i++)
        text_add_item(&names, list->fields[i].name);
    error_describe("%s has no variable \"%s\" that can change; it has: %s", module->source.name,
                   name, list->count > 0 ? text_string(&names) : "none");
    text_free(&names);
    return KILN_ERR_NOT_FOUND;
}

kiln_status kiln_program_variable(kiln_program *program, const char *name, void **address,
                                  size_t *bytes)
{
    REQUIRE_HANDLE(program);
    REQUIRE(name);
    const kiln_field *field = NULL;
    void *start = NULL;
    TRY(find(program->module, name, &field));
    if (address) {
        TRY(variables_address(program->variables, &start));
        *address = (char *)start + field->offset;
    }
    if (bytes)
        *bytes = field->type->bytes;
    return KILN_OK;
}

static kiln_status find_part(kiln_stream *stream, kiln_program *program, const char *name,
                             size_t offset, size_t bytes, void **out)
{
    size_t size = 0;
    REQUIRE_HANDLE(stream);
    TRY(kiln_program_variable(program, name, out, &size));
    if (program->device != stream->device)
        return FAIL(KILN_ERR_INVALID, "the variable `%s` belongs to another device than the stream",
                    name);
    if (offset > size || bytes > size - offset)
        return FAIL(KILN_ERR_INVALID,
                    "out of bounds: %zu bytes at offset %zu of the variable `%s`, which has %zu",
                    bytes, offset, name, size);
    *out = (char *)*out + offset;
    return KILN_OK;
}

kiln_status kiln_write_variable(kiln_stream *stream, kiln_program *program, const char *name,
                                size_t offset, const void *src, size_t bytes)
{
    void *part = NULL;
    TRY(find_part(stream, program, name, offset, bytes, &part));
    return kiln_copy_to_device(stream, part, src, bytes);
}

kiln_status kiln_read_variable(kiln_stream *stream, kiln_program *program, const char *name,
                               size_t offset, void *dst, size_t bytes)
{
    void *part = NULL;
    TRY(find_part(stream, program, name, offset, bytes, &part));
    return kiln_copy_to_host(stream, dst, part, bytes);
}
