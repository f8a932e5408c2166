/* Programs, and the kernels that are specialised from them. */
#include "lang/read/snapshot.h"
#include "rtc/jit/embed.h"
#include "rtc/jit/values.h"
#include "src/device/device.h"
#include "src/device/inspect.h"
#include "src/device/library.h"

#include <stdlib.h>
#include <string.h>

static kiln_status check_bounds(const kiln_program *program)
{
    for (size_t i = 0; i < program->bounds.count; i++) {
        const char *bounds = program->bounds.items[i];
        char *name = strndup(bounds, strcspn(bounds, "="));
        if (!name)
            return FAIL_NO_MEMORY();
        const kiln_status status =
            module_find_kernel(program->module, name, NULL, 0, &(const kiln_declarations *){NULL},
                               &(const kiln_signature *){NULL});
        free(name);
        if (status != KILN_OK)
            return FAIL(status, "bounds=%s: %s", bounds, kiln_last_error());
    }
    return KILN_OK;
}

static kiln_status fill(kiln_program *program, struct source *source)
{
    const struct string_list *bounds = &source->options.bounds;
    TRY(string_list_add_all(&program->bounds, (const char *const *)string_list_array(bounds)));
    TRY(module_obtain(&program->device->rtc, source, &program->module));
    TRY(module_declare(program->module));
    if (program->device->rtc.mode == RTC_TCC &&
        program->device->rtc.target.processor == PROCESSOR_CPU && !program->embedded.kernels)
        TRY(outcome_report(&program->module->tcc_refusal));
    TRY(variables_create(program->device, program->module, &program->variables));
    return check_bounds(program);
}

/* `status` is that of filling `source`, which this frees. */
static kiln_status create(kiln_device *device, kiln_status status, struct source *source,
                          struct embedded_build embedded, kiln_program **out)
{
    kiln_program *program = status == KILN_OK ? device_new_handle(device, sizeof *program) : NULL;
    if (program) {
        *program = (kiln_program){.device = device, .embedded = embedded};
        status = fill(program, source);
    } else if (status == KILN_OK) {
        status = FAIL_NO_MEMORY();
    }
    source_free(source);
    if (status == KILN_OK)
        *out = program;
    else
        kiln_program_destroy(program);
    return status;
}

static kiln_status read_source(struct source *source, const char *name, const char *text,
                               const char *const *options)
{
    TRY(source_options_add(&source->options, options));
    source->name = strdup(name);
    if (!source->name)
        return FAIL_NO_MEMORY();
    return snapshot_take(&source->snapshot, name, text, string_list_array(&source->options.folders),
                         string_list_array(&source->options.defines), source_is_cuda(source));
}

static kiln_status create_from_text(kiln_device *device, const char *name, const char *text,
                                    const char *const *options, kiln_program **out)
{
    struct source source = {0};
    const kiln_status status = read_source(&source, name, text, options);
    const struct embedded_build none = {NULL, "the program was not made by `kiln embed`"};
    return create(device, status, &source, none, out);
}

kiln_status kiln_program_from_file(kiln_device *device, const char *path,
                                   const char *const *options, kiln_program **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_DEVICE(device);
    REQUIRE(path);
    return create_from_text(device, path, NULL, options, out);
}

kiln_status kiln_program_from_source(kiln_device *device, const char *name, const char *source,
                                     const char *const *options, kiln_program **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_DEVICE(device);
    REQUIRE(source);
    return create_from_text(device, name && *name ? name : "<source>", source, options, out);
}

kiln_status kiln_program_from_embedded(kiln_device *device, const kiln_embedded *embedded,
                                       const char *const *options, kiln_program **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_DEVICE(device);
    REQUIRE(embedded);
    struct source source = {0};
    struct embedded_build build = {0};
    const kiln_status status = embed_open(embedded, options, &source, &build);
    TRY(create(device, status, &source, build, out));
    (*out)->library = library_recognise(embedded);
    return KILN_OK;
}

kiln_status kiln_program_from_library(kiln_device *device, const char *name,
                                      const char *const *options, kiln_program **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(name);
    const struct library_program *found = NULL;
    TRY(library_find(name, &found));
    return kiln_program_from_embedded(device, found->embedded, options, out);
}

void kiln_program_destroy(kiln_program *program)
{
    if (!program || device_is_inherited(program->device))
        return;
    if (program->module)
        module_drop_reading(program->module);
    variables_release(program->variables);
    module_release(program->module);
    string_list_free(&program->bounds);
    device_free_handle(program->device, program);
}

kiln_status kiln_specialize(kiln_program *program, const char *kernel, const kiln_param *params,
                            size_t count, kiln_kernel **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_HANDLE(program);
    REQUIRE(kernel);
    if (count > 0)
        REQUIRE(params);
    if (program->library)
        TRY(library_check_sums(program->library, program->module, kernel));
    kiln_kernel *made = device_new_handle(program->device, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    made->device = program->device;
    kiln_status status = routine_create(program->module, program->embedded, &program->bounds,
                                        kernel, params, count, &made->routine);
    if (status != KILN_OK) {
        device_free_handle(program->device, made);
        return status;
    }
    if (program->library)
        made->routine->freedom = library_grid_freedom(program->library, made->routine->kernel);
    made->variables = variables_share(program->variables);
    /* A GPU loads the code now, and not in the first launch. */
    if (!made->routine->declarations->is_cuda)
        status = kiln_kernel_grid(made, kiln_grid_auto(), &(kiln_grid){0});
    if (status != KILN_OK) {
        kiln_kernel_destroy(made);
        return status;
    }
    *out = made;
    return KILN_OK;
}

kiln_status kiln_program_declarations(kiln_program *program, const kiln_declarations **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_HANDLE(program);
    *out = &program->module->declarations.all;
    return KILN_OK;
}

kiln_status kiln_program_signature(kiln_program *program, const char *kernel,
                                   const kiln_signature **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_HANDLE(program);
    REQUIRE(kernel);
    return module_find_kernel(program->module, kernel, NULL, 0, &(const kiln_declarations *){NULL},
                              out);
}

kiln_status program_emit(kiln_program *program, const char *kernel, const kiln_param *params,
                         size_t count, block_shape shape, struct text *out)
{
    struct module *module = program->module;
    const kiln_declarations *declarations = NULL;
    const kiln_signature *signature = NULL;
    TRY(module_find_kernel(module, kernel, params, count, &declarations, &signature));
    void *values = malloc(declarations->params.bytes + 1);
    struct unit unit = {
        .source = &module->source,
        .declarations = declarations,
        .kernel = signature->name,
        .params = module->rtc->bake ? &declarations->params : NULL,
        .values = values,
        .shape = shape ? shape : routine_bounds(module, &program->bounds, signature).threads};
    if (module->rtc->target.processor == PROCESSOR_GPU)
        unit.gpu.architecture = module->rtc->target.architecture;
    kiln_status status =
        values ? values_pack_params(declarations, params, count, values) : FAIL_NO_MEMORY();
    if (status == KILN_OK)
        status = unit_write_for_readers(&unit, out);
    free(values);
    return status;
}

kiln_status program_embed(kiln_program *program, const char *symbol, struct text *out)
{
    /* A module is shared among programs with other bounds, so those are this program's. */
    struct source source = program->module->source;
    source.options.bounds = program->bounds;
    return embed_write(&source, &program->module->declarations.all, symbol, out);
}
