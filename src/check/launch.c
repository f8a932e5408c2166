#include "src/check/launch.h"

#include "src/check/access.h"
#include "src/check/block.h"
#include "src/check/hooks.h"
#include "src/check/meeting.h"
#include "src/check/place.h"
#include "src/check/report.h"
#include "src/grid.h"

#include <stdio.h>

static void keep_error(struct run *run, int64_t block, const int64_t *values, const char *failure)
{
    struct fault *fault = &run->findings->fault;
    if (fault->serial != 0)
        return;
    *fault = (struct fault){.serial = run->op->serial, .block = block};
    if (values)
        memcpy(fault->values, values, sizeof fault->values);
    snprintf(fault->failure, sizeof fault->failure, "%s", failure ? failure : "");
    snprintf(fault->kernel, sizeof fault->kernel, "%s", run->deed->routine->kernel->name);
}

static void raise_error(void *sink, int64_t block, const int64_t *values, const char *failure)
{
    struct thread *thread = thread_of(sink);
    if (thread->is_stopped)
        return;
    keep_error(thread->run, block, values, failure);
    /* It may follow from a race that the other threads have yet to show. */
    if (failure && thread->run->hazard_count > 0)
        thread_stop(thread);
    else if (failure && thread->run->deed->table)
        block_fail(thread->execution);
}

static void describe(struct check_port *port, int variable, const void *address)
{
    struct execution *execution = thread_of(port)->execution;
    struct run *run = execution->run;
    if (variable == 0) {
        run->deed->table = address;
        run->has_only_barriers = run->deed->table->has_only_barriers;
        run->findings->starved |= !objects_open(&execution->objects, run, &execution->grid) ||
                                  !frames_open(&execution->frames, address);
    } else if (variable < 0) {
        uint64_t *known = map_put(&run->checker->functions, (uintptr_t)address);
        run->findings->starved |= !known;
        if (known)
            *known = true;
    } else if (!run->findings->starved) {
        objects_place_static(&execution->objects, variable, address);
    }
}

/* There is no telling what it touches. */
static void run_unseen(struct execution *execution)
{
    struct run *run = execution->run;
    const kiln_signature *kernel = run->deed->routine->kernel;
    if (!run->deed->routine->was_remarked)
        log_write(
            run->checker->log, KILN_LOG_WARN,
            "check=on cannot see what kernel `%s` does, as its file has code for one compiler: "
            "put that under #if KILN_ON_NATIVE, with plain code beside it",
            kernel->name);
    run->deed->routine->was_remarked = true;
    place_claim_host(run, (struct extent){0, SIZE_MAX});
    memory_forgive_all(&run->checker->memory, run->op->serial);
    execution->grid.kiln_caller = 0;
    execution->entry(&execution->grid, run->op->payload, 0, execution->grid.kiln_count);
}

static void run_blocks(struct execution *execution)
{
    struct check_port *port = &execution->port;
    access_install(port);
    hooks_install(port);
    meetings_install(port);
    blocks_install(port);
    port->objects = execution->objects.by_number;
    for (int64_t block = 0; block < execution->grid.kiln_count && !execution->is_given_up; block++)
        block_run(execution, block);
    if (execution->was_broken_off)
        objects_forgive_outputs(&execution->objects);
}

void run_launch(struct run *run)
{
    const struct launch *launch = &run->op->launch;
    struct execution execution = {
        .run = run,
        .entry = launch->dispatch.entry,
        .grid = grid_describe(launch, run->checker->memory.constant->allocation.start)};
    struct thread asker = {.port = {.describe = describe}, .run = run, .execution = &execution};
    memcpy(run->deed->block, execution.grid.kiln_places + KILN_BLOCK_DIM_, sizeof run->deed->block);
    memcpy(run->deed->grid, execution.grid.kiln_places + KILN_GRID_DIM_, sizeof run->deed->grid);
    execution.grid.kiln_report = raise_error;
    execution.grid.kiln_sink = &asker.port;
    execution.grid.kiln_caller = -1;
    execution.entry(&execution.grid, run->op->payload, 0, 1);
    if (!run->deed->table)
        run_unseen(&execution);
    else if (!run->findings->starved)
        run_blocks(&execution);
    report_hazards(run);
    blocks_free(&execution);
    sharing_free(&execution.sharing);
    frames_close(&execution.frames);
    objects_close(&execution.objects);
    handovers_free(&run->handovers);
    map_free(&run->writers);
}
