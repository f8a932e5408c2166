/* A program's kernel with given parameters: made ready to launch, described, or written out. */
#include "rtc/jit/values.h"
#include "src/device/device.h"
#include "src/device/inspect.h"
#include "src/device/library.h"
#include "src/device/tuning.h"

#include <stdlib.h>

/* A GPU loads the code now, and not in the first launch. CUDA's waits for a shape of block. */
static kiln_status get_ready(kiln_kernel *kernel)
{
    kiln_grid grid = kiln_grid_auto();
    if (!kernel->routine->declarations->is_cuda)
        return kiln_kernel_grid(kernel, grid, &grid);
    if (kernel->tuned.json)
        TRY(tuned_grid_apply(kernel, NULL, &grid));
    return grid_shape(&grid) ? routine_expect(kernel->routine, grid_shape(&grid)) : KILN_OK;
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
    struct order order = {.program = program, .kernel = kernel, .params = params, .count = count};
    const kiln_status applied = tuning_apply(&order);
    if (program->tuning && !order.entry)
        tuning_explain(program->tuning, kernel, params, count);
    TRY(applied);
    program = order.program;
    if (program->library)
        TRY(library_check_sums(program->library, program->module, kernel));
    kiln_kernel *made = device_new_handle(program->device, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    made->device = program->device;
    kiln_status status = routine_create(program->module, program->embedded, &program->bounds,
                                        order.kernel, order.params, order.count, &made->routine);
    if (status != KILN_OK) {
        device_free_handle(program->device, made);
        return status;
    }
    if (program->library) {
        made->routine->freedom = library_grid_freedom(program->library, made->routine->kernel);
        made->stage = fills_stage_of(program->library->about.name, kernel);
        extents_find(program->library->about.name, made->routine, &made->extents);
    }
    made->variables = variables_share(program->variables);
    if (order.entry) {
        made->tuned = *order.entry;
        json_incref(made->tuned.json);
    }
    status = get_ready(made);
    if (status != KILN_OK) {
        kiln_kernel_destroy(made);
        return status;
    }
    *out = made;
    return KILN_OK;
}

kiln_status kiln_program_signature(kiln_program *program, const char *kernel,
                                   const kiln_signature **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_HANDLE(program);
    REQUIRE(kernel);
    struct order order = {.program = program, .kernel = kernel};
    TRY(tuning_apply(&order));
    return module_find_kernel(order.program->module, order.kernel, NULL, 0,
                              &(const kiln_declarations *){NULL}, out);
}

kiln_status kiln_program_tuned(kiln_program *program, const char *kernel, const kiln_param *params,
                               size_t count, char **json)
{
    REQUIRE(json);
    *json = NULL;
    REQUIRE_HANDLE(program);
    REQUIRE(kernel);
    if (count > 0)
        REQUIRE(params);
    const struct tuned_choice *choice = tuning_choose(program->tuning, kernel, params, count);
    if (choice && !(*json = document_text(choice->entry.json, 0)))
        return FAIL_NO_MEMORY();
    return KILN_OK;
}

/* The one that a launch gets if it gives none, as far as that is known without its arguments. */
static block_shape usual_shape(const struct order *order, const kiln_signature *kernel)
{
    const kiln_program *program = order->program;
    const bool is_tuned = order->entry && program->module->declarations.all.is_cuda;
    const block_shape tuned = is_tuned ? tuned_grid_shape(&order->entry->launch) : 0;
    return tuned ? tuned : routine_bounds(program->module, &program->bounds, kernel).threads;
}

kiln_status program_emit(kiln_program *program, const char *kernel, const kiln_param *params,
                         size_t count, block_shape shape, struct text *out)
{
    struct order order = {.program = program, .kernel = kernel, .params = params, .count = count};
    TRY(tuning_apply(&order));
    struct module *module = order.program->module;
    const kiln_declarations *declarations = NULL;
    const kiln_signature *signature = NULL;
    TRY(module_find_kernel(module, order.kernel, order.params, order.count, &declarations,
                           &signature));
    void *values = malloc(declarations->params.bytes + 1);
    struct unit unit = {.source = &module->source,
                        .declarations = declarations,
                        .kernel = signature->name,
                        .params = module->rtc->bake ? &declarations->params : NULL,
                        .values = values,
                        .shape = shape ? shape : usual_shape(&order, signature)};
    if (module->rtc->target.processor == PROCESSOR_GPU)
        unit.gpu.architecture = module->rtc->target.architecture;
    kiln_status status = values
                             ? values_pack_params(declarations, order.params, order.count, values)
                             : FAIL_NO_MEMORY();
    if (status == KILN_OK)
        status = unit_write_for_readers(&unit, out);
    free(values);
    return status;
}
