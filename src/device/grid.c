/* Grids, and what is refused of them. */
#include "src/device/device.h"
#include "src/device/inspect.h"

#include <inttypes.h>
#include <string.h>

/* As on a GPU. The first holds for all of a grid's blocks together, too. */
#define MAX_BLOCKS INT32_MAX
#define MAX_ROWS 65535
#define MAX_THREAD_PLANES 64

/* The `reserved` words of a grid with KILN_GRID_DIMS. */
enum { BLOCKS_Y, BLOCKS_Z, THREADS_Y, THREADS_Z, SHARED_BYTES };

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

static int64_t volume(kiln_dim3 sizes, int64_t most)
{
    int64_t product = 0;
    return __builtin_mul_overflow((uint64_t)sizes.x * sizes.y, sizes.z, &product)
               ? most
               : MIN(product, most);
}

kiln_grid kiln_grid_dims(kiln_dim3 blocks, kiln_dim3 threads, size_t shared_bytes)
{
    return (kiln_grid){.blocks = volume(blocks, INT64_MAX),
                       .threads = (int32_t)volume(threads, INT32_MAX),
                       .flags = KILN_GRID_DIMS,
                       .reserved = {blocks.y, blocks.z, threads.y, threads.z,
                                    (uint32_t)MIN(shared_bytes, UINT32_MAX)}};
}

block_shape grid_shape(const kiln_grid *grid)
{
    const uint32_t y = grid->reserved[THREADS_Y], z = grid->reserved[THREADS_Z];
    if (grid->threads <= 0 || grid->threads > BLOCK_MAX_THREADS)
        return 0;
    return grid->flags == KILN_GRID_DIMS ? shape_of((uint32_t)grid->threads / (y * z), y, z)
                                         : grid->threads;
}

static kiln_dim3 split(int64_t total, uint32_t y, uint32_t z)
{
    const uint64_t x = y > 0 && z > 0 ? (uint64_t)MAX(total, 0) / y / z : 0;
    return x > 0 ? (kiln_dim3){(uint32_t)MIN(x, UINT32_MAX), y, z} : (kiln_dim3){0};
}

struct grid_sizes grid_sizes(const kiln_grid *grid)
{
    static const uint32_t flat[] = {1, 1, 1, 1, 0};
    const uint32_t *dims = grid->flags == KILN_GRID_DIMS ? grid->reserved : flat;
    return (struct grid_sizes){split(grid->blocks, dims[BLOCKS_Y], dims[BLOCKS_Z]),
                               split(grid->threads, dims[THREADS_Y], dims[THREADS_Z]),
                               dims[SHARED_BYTES]};
}

static kiln_status check_counts(const kiln_grid *grid)
{
    static const kiln_grid blank;
    if (grid->blocks < 0 || grid->blocks > MAX_BLOCKS)
        return FAIL(KILN_ERR_INVALID, "a grid has 0 to %d blocks, not %" PRId64, MAX_BLOCKS,
                    grid->blocks);
    if (grid->items < 0 || grid->threads < 0 || grid->index < 0)
        return FAIL(KILN_ERR_INVALID, "the grid's `%s` is negative",
                    grid->items < 0     ? "items"
                    : grid->threads < 0 ? "threads"
                                        : "index");
    if (grid->flags != KILN_GRID_DIMS &&
        (grid->flags & ~KILN_GRID_EMPTY ||
         memcmp(grid->reserved, blank.reserved, sizeof blank.reserved) != 0))
        return FAIL(KILN_ERR_INVALID, "the grid has unknown flags or reserved words that are not "
                                      "zero: start from kiln_grid_auto()");
    return KILN_OK;
}

static kiln_status check_dims(const struct routine *routine, const kiln_grid *grid)
{
    const uint32_t *dims = grid->reserved;
    const uint64_t blocks = (uint64_t)dims[BLOCKS_Y] * dims[BLOCKS_Z],
                   threads = (uint64_t)dims[THREADS_Y] * dims[THREADS_Z];
    const uint32_t own = routine->kernel->shared_bytes;
    if (grid->blocks == 0 || grid->threads == 0)
        return FAIL(KILN_ERR_INVALID, "each size of a %s is at least 1",
                    grid->blocks == 0 ? "grid" : "block");
    if (grid->threads > BLOCK_MAX_THREADS)
        return FAIL(KILN_ERR_INVALID, "a block has 1 to %d threads, not %d", BLOCK_MAX_THREADS,
                    grid->threads);
    if (blocks == 0 || threads == 0 || (uint64_t)grid->blocks % blocks != 0 ||
        (uint64_t)grid->threads % threads != 0)
        return FAIL(KILN_ERR_INVALID, "the grid has been changed since kiln_grid_dims() made it");
    if (MAX(dims[BLOCKS_Y], dims[BLOCKS_Z]) > MAX_ROWS)
        return FAIL(KILN_ERR_INVALID, "a grid's y and z are at most %d, not %u", MAX_ROWS,
                    MAX(dims[BLOCKS_Y], dims[BLOCKS_Z]));
    if (dims[THREADS_Z] > MAX_THREAD_PLANES)
        return FAIL(KILN_ERR_INVALID, "a block's z is at most %d, not %u", MAX_THREAD_PLANES,
                    dims[THREADS_Z]);
    if (dims[SHARED_BYTES] > 0 && !routine->declarations->is_cuda)
        return FAIL(KILN_ERR_INVALID, "only CUDA has shared memory that the launch sizes");
    if (dims[SHARED_BYTES] > BLOCK_MAX_SHARED_BYTES - own)
        return FAIL(
            KILN_ERR_INVALID,
            "a block has at most %d bytes of shared memory, not the launch's %u and its own %u",
            BLOCK_MAX_SHARED_BYTES, dims[SHARED_BYTES], own);
    return KILN_OK;
}

/* A CUDA kernel counts on its grid, so Kiln never chooses one. */
static kiln_status take_for_cuda(struct routine *routine, kiln_grid *grid, struct launch *launch)
{
    const uint32_t *dims = grid->reserved;
    const int32_t most =
        routine->own_threads > 0 ? MIN(routine->own_threads, BLOCK_MAX_THREADS) : BLOCK_MAX_THREADS;
    grid->threads = grid->threads > 0 ? grid->threads : routine->bounds.threads;
    if (grid->threads > most)
        return FAIL(KILN_ERR_INVALID, "a block has 1 to %d threads%s, not %d", most,
                    most < BLOCK_MAX_THREADS ? " by its __launch_bounds__" : "", grid->threads);
    if (grid->blocks == 0 && grid->items == 0 && !(grid->flags & KILN_GRID_EMPTY))
        return FAIL(KILN_ERR_INVALID,
                    "a CUDA kernel needs its grid: give one with kiln_grid_dims()");
    if (grid->blocks == 0)
        grid->blocks = (MAX(grid->items, 1) - 1) / grid->threads + 1;
    if (grid->flags == KILN_GRID_DIMS) {
        launch->rows = (uint16_t)dims[BLOCKS_Y];
        launch->planes = (uint16_t)dims[BLOCKS_Z];
        launch->shared_bytes = (uint16_t)dims[SHARED_BYTES];
    }
    TRY(check_counts(grid));
    launch->shape = grid_shape(grid);
    return routine_expect(routine, launch->shape);
}

static kiln_status check(struct routine *routine, kiln_grid *grid, struct launch *launch)
{
    launch->rows = launch->planes = 1;
    TRY(check_counts(grid));
    if (grid->flags == KILN_GRID_DIMS)
        TRY(check_dims(routine, grid));
    return routine->declarations->is_cuda ? take_for_cuda(routine, grid, launch) : KILN_OK;
}

kiln_status grid_resolve(const kiln_kernel *kernel, kiln_grid *grid, struct launch *launch)
{
    struct routine *routine = kernel->routine;
    if (check(routine, grid, launch) != KILN_OK)
        return FAIL(KILN_ERR_INVALID, "kernel `%s`: %s", routine->kernel->name, kiln_last_error());
    if (!routine->declarations->is_cuda) {
        TRY(routine_choose_threads(routine, grid->threads, &grid->threads));
        launch->shape = grid->threads;
    }
    launch->blocks = grid->blocks;
    TRY(kernel->device->backend->choose_grid(kernel->device->engine, grid->items, launch));
    if (grid->flags & KILN_GRID_EMPTY)
        launch->blocks = routine->freedom.is_free ? 1 : 0;
    grid->blocks = launch->blocks;
    return KILN_OK;
}
