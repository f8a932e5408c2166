/* Grids on a CPU, for `cpu` and the checking device alike, so that float sums come out the same. */
#ifndef KILN_GRID_H
#define KILN_GRID_H

#include "src/backend.h"

/* A struct backend's `choose_grid`. */
kiln_status grid_choose_on_cpu(struct engine *engine, int64_t items, struct launch *launch);

/* What the blocks of a launch see of it, but for where they report errors. */
static inline struct kiln_block_ grid_describe(const struct launch *launch, const void *constant)
{
    return (struct kiln_block_){
        .kiln_count = launch->blocks,
        .kiln_step = (uint64_t)INT64_MAX / (uint64_t)launch->blocks + 1,
        .kiln_params = launch->routine->values,
        .kiln_constant = launch_has_own_constants(launch) ? launch->variables : constant,
        .kiln_index = launch->index,
        .kiln_threads = shape_threads(launch->shape),
        .kiln_aliased = launch->is_aliased,
        .kiln_variables = launch->variables,
        .kiln_places = {[KILN_BLOCK_DIM_] = (uint32_t)shape_axis(launch->shape, 0),
                        (uint32_t)shape_axis(launch->shape, 1),
                        (uint32_t)shape_axis(launch->shape, 2),
                        launch_columns(launch),
                        launch->rows,
                        launch->planes}};
}

#endif
