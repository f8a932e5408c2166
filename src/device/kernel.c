/* Kernel handles and launches. */
#include "rtc/jit/report.h"
#include "rtc/jit/values.h"
#include "src/device/device.h"
#include "src/device/inspect.h"

#include <alloca.h>
#include <inttypes.h>
#include <string.h>

kiln_tier kiln_kernel_tier(const kiln_kernel *kernel)
{
    return kernel && !device_is_inherited(kernel->device) ? routine_tier(kernel->routine)
                                                          : KILN_TIER_AOT;
}

kiln_status kiln_kernel_wait(kiln_kernel *kernel)
{
    REQUIRE_HANDLE(kernel);
    return routine_wait(kernel->routine);
}

kiln_status kernel_confirm_stored(kiln_kernel *kernel, struct key *key)
{
    TRY(kiln_kernel_wait(kernel));
    const struct variant *variant = kernel->routine->latest->variants[kernel->device->rtc.bake];
    if (!variant)
        return FAIL(KILN_ERR_UNAVAILABLE, "rtc=off builds nothing");
    *key = variant->native.unit.id.key;
    return store_confirm(&kernel->device->rtc.store, &variant->native.unit);
}

const struct image *kernel_native_image(const kiln_kernel *kernel)
{
    const struct variant *variant = kernel->routine->latest->variants[kernel->device->rtc.bake];
    return variant ? variant->native_image : NULL;
}

kiln_status kernel_report_lanes(kiln_kernel *kernel, json_t **out)
{
    struct rtc *rtc = &kernel->device->rtc;
    const struct variant *variant = kernel->routine->latest->variants[rtc->bake];
    if (!variant || rtc->target.processor != PROCESSOR_CPU)
        return FAIL(KILN_ERR_UNAVAILABLE, "only a CPU's native builds have vectorised loops");
    return report_lanes(&variant->native.unit, out);
}

void kiln_kernel_destroy(kiln_kernel *kernel)
{
    if (!kernel || device_is_inherited(kernel->device))
        return;
    if (refcount_release(&kernel->routine->owners))
        routine_destroy(kernel->routine);
    variables_release(kernel->variables);
    json_decref(kernel->tuned.json);
    device_free_handle(kernel->device, kernel);
}

static kiln_status pack(const struct routine *routine, const kiln_arg *args, size_t count,
                        unsigned char *packed)
{
    const struct baked_arguments baked = {
        routine->declarations->is_cuda ? &routine->declarations->params : NULL, routine->values};
    return values_pack_arguments(routine->kernel, baked, args, count, packed);
}

static kiln_status find_grid(kiln_kernel *kernel, kiln_grid wanted, const unsigned char *packed,
                             kiln_grid *actual)
{
    struct launch launch = {.routine = kernel->routine};
    if (kernel->tuned.json)
        TRY(tuned_grid_apply(kernel, packed, &wanted));
    TRY(grid_resolve(kernel, &wanted, &launch));
    if (kernel->routine->declarations->is_cuda)
        TRY(routine_dispatch(kernel->routine, launch.shape, &launch.dispatch));
    *actual = wanted;
    return KILN_OK;
}

kiln_status kiln_kernel_grid(kiln_kernel *kernel, kiln_grid wanted, kiln_grid *actual)
{
    REQUIRE_HANDLE(kernel);
    REQUIRE(actual);
    return find_grid(kernel, wanted, NULL, actual);
}

kiln_status kernel_grid_for(kiln_kernel *kernel, kiln_grid wanted, const kiln_arg *args,
                            size_t count, kiln_grid *actual)
{
    unsigned char *packed = alloca(kernel->routine->kernel->arguments.bytes + 1);
    TRY(pack(kernel->routine, args, count, packed));
    return find_grid(kernel, wanted, packed, actual);
}

/* A small input then pays for no idle blocks. */
static void fill_in_items(const struct routine *routine, const unsigned char *packed,
                          kiln_grid *grid)
{
    const int argument = routine->freedom.count_argument;
    int64_t count = 0;
    if (argument == 0 || grid->items != 0)
        return;
    memcpy(&count, packed + routine->kernel->arguments.fields[argument - 1].offset, sizeof count);
    grid->items = MAX(1, count);
}

static kiln_status queue(kiln_stream *stream, const struct launch *launch)
{
    RETURN_POLLED(stream->device->backend->launch(stream->inner, launch));
}

/* One of the library's two launches, which has a block even on an empty grid. */
static kiln_status queue_stage(kiln_stream *stream, struct stage stage, const struct launch *launch,
                               unsigned char *packed)
{
    kiln_device *device = stream->device;
    const kiln_signature *layout = launch->routine->kernel;
    if (!stage.is_second) {
        TRY(queue(stream, launch));
        const bool is_own = memory_is_own(device, fills_parts_of(layout, packed));
        fills_add(&device->fills, is_own ? NULL : stream->inner, stage, layout, packed);
        return KILN_OK;
    }
    struct allocation *copy = fills_use(&device->fills, &device->log, stage, layout, packed);
    const kiln_status status = queue(stream, launch);
    if (copy)
        device->backend->release(device->engine, copy);
    return status;
}

kiln_status kiln_launch(kiln_stream *stream, kiln_kernel *kernel, kiln_grid grid,
                        const kiln_arg *args, size_t count)
{
    REQUIRE_HANDLE(stream);
    REQUIRE_HANDLE(kernel);
    if (count > 0)
        REQUIRE(args);
    kiln_device *device = stream->device;
    const kiln_signature *layout = kernel->routine->kernel;
    if (kernel->device != device)
        return FAIL(KILN_ERR_INVALID, "kernel `%s` belongs to another device than the stream",
                    layout->name);
    unsigned char *packed = alloca(layout->arguments.bytes + 1);
    struct routine *routine = kernel->routine;
    TRY(pack(routine, args, count, packed));
    if (kernel->tuned.json)
        TRY(tuned_grid_apply(kernel, packed, &grid));
    fill_in_items(routine, packed, &grid);
    struct launch launch = {.routine = routine, .index = grid.index, .args = packed};
    TRY(grid_resolve(kernel, &grid, &launch));
    size_t rooms[LAYOUT_MAX_ARGUMENTS];
    TRY(memory_check_arguments(device, layout, args, &launch.is_aliased, rooms));
    if (kernel->extents.count > 0)
        TRY(extents_check(&kernel->extents, layout->name, packed, rooms));
    TRY(variables_address(kernel->variables, &launch.variables));
    TRY(routine_dispatch(routine, launch.shape, &launch.dispatch));
    if (log_wants(&device->log, KILN_LOG_DEBUG))
        log_write(&device->log, KILN_LOG_DEBUG, "launch `%s`: %" PRId64 " blocks", layout->name,
                  grid.blocks);
    if (kernel->stage.job)
        TRY(queue_stage(stream, kernel->stage, &launch, packed));
    else if (grid.blocks > 0)
        TRY(queue(stream, &launch));
    atomic_fetch_add_explicit(&device->launches, 1, memory_order_relaxed);
    if (launch.dispatch.row)
        atomic_fetch_add_explicit(&launch.dispatch.row->launches, 1, memory_order_relaxed);
    return KILN_OK;
}
