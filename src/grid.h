/* Grids on a CPU, for `cpu` and the checking device alike, so that float sums come out the same. */
#ifndef KILN_GRID_H
#define KILN_GRID_H

#include "src/backend.h"

/* A struct backend's `choose_grid`. */
kiln_status grid_choose_on_cpu(struct engine *engine, struct routine *routine, kiln_grid *grid,
                               void **code);

/* What the blocks of a launch see of it, but for where they report errors. */
static inline struct kiln_block_ grid_describe(const struct launch *launch, const void *constant)
{
    return (struct kiln_block_){.kiln_count = launch->blocks,
                                .kiln_step = (uint64_t)INT64_MAX / (uint64_t)launch->blocks + 1,
                                .kiln_params = launch->routine->values,
                                .kiln_constant = constant,
                                .kiln_index = launch->index,
                                .kiln_threads = launch->threads,
                                .kiln_aliased = launch->is_aliased};
}

#endif
