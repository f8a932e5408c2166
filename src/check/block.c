#include "src/check/block.h"

#include "base/clock.h"
#include "src/check/checker.h"
#include "src/check/history.h"
#include "src/check/race.h"
#include "src/check/report.h"
#include "src/check/shadow.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LONG_SPIN (2 * SECOND)

/* ---- Shared memory ---- */

bool block_open_shared(struct run *run)
{
    const struct code *code = run->deed->code;
    run->shared = calloc(code->shared_count + 1, sizeof *run->shared);
    for (size_t i = 0; run->shared && i < code->shared_count; i++) {
        const struct extent extent = code->shared[i].extent;
        run->shared[i] = (struct area){.allocation = {(void *)extent.start, extent.bytes},
                                       .kind = AREA_SHARED,
                                       .name = code->shared[i].name};
        if (!area_init(&run->shared[i], &run->checker->memory.slabs, false))
            return false;
    }
    return run->shared != NULL;
}

/* Makes it new for a block. A variable that no block has touched, such as another kernel's, has no
 * planes and is as it was. */
static void renew_shared(struct run *run, bool all)
{
    for (struct area *area = run->shared; area < run->shared + run->deed->code->shared_count;
         area++)
        if (area_forget(area) || all) {
            memset(area->allocation.start, POISON, area->allocation.bytes);
            memset(area->written, 0, area->allocation.bytes);
        }
}

/* ---- Blocks ---- */

bool block_run(struct run *run, int64_t block)
{
    renew_shared(run, block == 0 || run->probe);
    race_start_block(run);
    run->spin.repeats = 0;
    run->spins_since = 0;
    run->stamp.block = (uint32_t)block;
    run->stamp.thread = run->threads == 1 ? SOME_THREAD : EVERY_THREAD;
    run->depth = 0;
    run->rooms = run->rooms_end = NULL;
    run->knows_thread = run->threads_differ = false;
    const uintptr_t top = (uintptr_t)__builtin_frame_address(0);
    run->stack = (struct extent){top - WORKER_STACK_BYTES, WORKER_STACK_BYTES};
    if (setjmp(run->escape) != 0)
        return false;
    run->op->launch.dispatch.entry(&run->grid, (const void *)run->arguments.start, block,
                                   block + 1);
    return true;
}

/* Another launch of the same build has the same shared variables. */
static void swap_shared(const struct run *run, char *store, bool restores)
{
    for (const struct area *area = run->shared; area < run->shared + run->deed->code->shared_count;
         store += area++->allocation.bytes)
        memcpy(restores ? area->allocation.start : store, restores ? store : area->allocation.start,
               area->allocation.bytes);
}

/* It may as well be waiting for the host or for a stream, so it is not stopped. */
static void warn_of_later_blocks(struct run *run)
{
    const int64_t later = run->grid.kiln_count - 1 - run->stamp.block;
    if (run->spins_since == 0)
        run->spins_since = clock_now();
    if (later == 0 || clock_now() - run->spins_since < LONG_SPIN)
        return;
    run->spins_since = CLOCK_NEVER;
    log_write(run->checker->log, KILN_LOG_WARN,
              "block %" PRIu32
              " of kernel `%s` seems to spin. If it waits for a later block, it never "
              "ends: check=on runs one block at a time, and a GPU need not run all at once",
              run->stamp.block, run->deed->routine->kernel->name);
}

void block_yield(struct run *run)
{
    warn_of_later_blocks(run);
    size_t bytes = 1;
    for (size_t i = 0; i < run->deed->code->shared_count; i++)
        bytes += run->shared[i].allocation.bytes;
    char *store = malloc(bytes);
    if (!store)
        return;
    report_hazards(run); /* they point to other slots' deeds, which may move */
    run->hazard_count = 0;
    run->blank_read = NULL;
    swap_shared(run, store, false);
    run->yield(run->checker);
    swap_shared(run, store, true);
    free(store);
    *run->deed->code->build->hooks = &run->hooks;
    history_resume(&run->checker->history, run->slot, run->op->order);
    run->records = run->checker->history.records;
    memset(run->host_pages, 0, sizeof run->host_pages); /* copies may have borrowed them */
    memset(run->sights, 0, sizeof run->sights);
}
