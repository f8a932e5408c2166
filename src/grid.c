#include "src/grid.h"

#include "base/common.h"

/* The same on all machines of up to 64 threads, so that results which depend on the grid, such as
 * sums of floats, do not depend on the machine. */
#define AUTO_BLOCKS 256
#define AUTO_BLOCKS_PER_THREAD 4
#define ITEMS_PER_BLOCK 512 /* fewer simple items than this are not worth a block */

kiln_status grid_choose_on_cpu(struct engine *engine, int64_t items, struct launch *launch)
{
    const struct routine *routine = launch->routine;
    const int64_t most = MAX(AUTO_BLOCKS, AUTO_BLOCKS_PER_THREAD * engine->threads);
    if (launch->blocks == 0)
        launch->blocks = routine->bounds.forced_blocks;
    const int64_t each = MAX(ITEMS_PER_BLOCK, routine->freedom.block_items);
    if (launch->blocks == 0)
        launch->blocks = items > 0 ? MIN(most, (items - 1) / each + 1) : most;
    return KILN_OK;
}
