/* Kernel handles, grids and launches. */
#include "rtc/jit/report.h"
#include "rtc/jit/values.h"
#include "src/device/device.h"
#include "src/device/inspect.h"

#include <inttypes.h>
#include <string.h>

#define MAX_BLOCKS INT32_MAX /* as on a GPU */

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
    const struct variant *variant = kernel->routine->usual.variants[kernel->device->rtc.bake];
    if (!variant)
        return FAIL(KILN_ERR_UNAVAILABLE, "rtc=off builds nothing");
    *key = variant->native.unit.id.key;
    return store_confirm(&kernel->device->rtc.store, &variant->native.unit);
}

const struct image *kernel_native_image(const kiln_kernel *kernel)
{
    const struct variant *variant = kernel->routine->usual.variants[kernel->device->rtc.bake];
    return variant ? variant->native_image : NULL;
}

kiln_status kernel_report_lanes(kiln_kernel *kernel, json_t **out)
{
    struct rtc *rtc = &kernel->device->rtc;
    const struct variant *variant = kernel->routine->usual.variants[rtc->bake];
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
    device_free_handle(kernel->device, kernel);
}

kiln_grid kiln_grid_auto(void)
{
    return (kiln_grid){0};
}

kiln_grid kiln_grid_blocks(int64_t blocks)
{
    return (kiln_grid){.blocks = blocks, .flags = blocks == 0 ? KILN_GRID_EMPTY : 0};
}

kiln_grid kiln_grid_items(int64_t items)
{
    return (kiln_grid){.items = items, .flags = items == 0 ? KILN_GRID_EMPTY : 0};
}

static kiln_status resolve_grid(const kiln_kernel *kernel, kiln_grid *grid, void **code)
{
    const char *name = kernel->routine->kernel->name;
    static const kiln_grid blank;
    if (grid->blocks < 0 || grid->blocks > MAX_BLOCKS)
        return FAIL(KILN_ERR_INVALID, "kernel `%s`: a grid has 0 to %d blocks, not %" PRId64, name,
                    MAX_BLOCKS, grid->blocks);
    if (grid->items < 0 || grid->threads < 0 || grid->index < 0)
        return FAIL(KILN_ERR_INVALID, "kernel `%s`: the grid's `%s` is negative", name,
                    grid->items < 0     ? "items"
                    : grid->threads < 0 ? "threads"
                                        : "index");
    if (grid->flags & ~KILN_GRID_EMPTY ||
        memcmp(grid->reserved, blank.reserved, sizeof blank.reserved) != 0)
        return FAIL(KILN_ERR_INVALID,
                    "kernel `%s`: the grid has unknown flags or reserved words that are not zero: "
                    "start from kiln_grid_auto()",
                    name);
    TRY(kernel->device->backend->choose_grid(kernel->device->engine, kernel->routine, grid, code));
    if (grid->flags & KILN_GRID_EMPTY)
        grid->blocks = kernel->routine->freedom.is_free ? 1 : 0;
    return KILN_OK;
}

kiln_status kiln_kernel_grid(kiln_kernel *kernel, kiln_grid wanted, kiln_grid *actual)
{
    REQUIRE_HANDLE(kernel);
    REQUIRE(actual);
    TRY(resolve_grid(kernel, &wanted, &(void *){NULL}));
    *actual = wanted;
    return KILN_OK;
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
    unsigned char packed[LAYOUT_MAX_ARGUMENT_BYTES];
    TRY(values_pack_arguments(layout, args, count, packed));
    fill_in_items(kernel->routine, packed, &grid);
    void *code = NULL;
    TRY(resolve_grid(kernel, &grid, &code));
    struct launch launch = {.routine = kernel->routine,
                            .code = code,
                            .blocks = grid.blocks,
                            .threads = grid.threads,
                            .index = grid.index,
                            .args = packed};
    TRY(memory_check_arguments(device, layout, args, &launch.is_aliased));
    TRY(routine_dispatch(kernel->routine, grid.threads, &launch.dispatch));
    if (log_wants(&device->log, KILN_LOG_DEBUG))
        log_write(&device->log, KILN_LOG_DEBUG, "launch `%s`: %" PRId64 " blocks", layout->name,
                  grid.blocks);
    if (grid.blocks > 0)
        TRY(device->backend->launch(stream->inner, &launch));
    atomic_fetch_add_explicit(&device->launches, 1, memory_order_relaxed);
    if (launch.dispatch.row)
        atomic_fetch_add_explicit(&launch.dispatch.row->launches, 1, memory_order_relaxed);
    return KILN_OK;
}
