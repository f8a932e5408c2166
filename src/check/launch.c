#include "src/check/launch.h"

#include "src/check/arena.h"
#include "src/check/block.h"
#include "src/check/findings.h"
#include "src/check/memory.h"
#include "src/check/place.h"
#include "src/check/probe.h"
#include "src/check/shadow.h"
#include "src/check/shortcut.h"
#include "src/check/watch.h"
#include "src/grid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STRIPPED                                                                                   \
    "check=on ran no kernel whose build has lost its symbols: leave out the cflag that strips"

static void raise_error(void *sink, int64_t block, const int64_t *values, const char *failure)
{
    struct run *run = sink;
    struct fault *fault = &run->findings->fault;
    if (run->probe || fault->serial != 0)
        return;
    *fault = (struct fault){.serial = run->op->serial, .block = block};
    if (values)
        memcpy(fault->values, values, sizeof fault->values);
    snprintf(fault->failure, sizeof fault->failure, "%s", failure ? failure : "");
    snprintf(fault->kernel, sizeof fault->kernel, "%s", run->deed->routine->kernel->name);
}

static void list_pointers(struct run *run)
{
    struct memory *memory = &run->checker->memory;
    const kiln_field_list *arguments = &run->deed->routine->kernel->arguments;
    for (size_t i = 0; i < arguments->count; i++) {
        struct pointer pointer = {.field = &arguments->fields[i]};
        if (pointer.field->role == KILN_ROLE_VAL)
            continue;
        memcpy(&pointer.address, run->op->payload + pointer.field->offset, sizeof pointer.address);
        if (!arena_covers(&memory->arena, pointer.address))
            pointer.extent = memory_find_pin(memory, pointer.address, 1);
        else if (place_find_buffer(run, pointer.address, 0, &pointer.area) == HAZARD_NONE)
            pointer.extent = area_extent(pointer.area);
        if (pointer.extent.start != 0)
            run->pointers[run->pointer_count++] = pointer;
    }
    for (int pass = 0; pass < 2; pass++)
        for (const struct pointer *p = run->pointers; p < run->pointers + run->pointer_count; p++)
            if (p->area && (p->field->role == KILN_ROLE_IN) == (pass == 0))
                p->area->input_of = pass == 0 ? run->first_epoch : 0;
}

/* What a broken-off block would have written is not to be reported as unwritten too. */
static void forgive_outputs(const struct run *run)
{
    for (const struct pointer *p = run->pointers; p < run->pointers + run->pointer_count; p++)
        if (p->field->role != KILN_ROLE_IN && p->area && p->area->written)
            memset(p->area->written, 1, p->extent.bytes);
}

static void run_checked(struct run *run)
{
    const struct routine *routine = run->deed->routine;
    run->arguments = (struct extent){(uintptr_t)run->op->payload, routine->kernel->arguments.bytes};
    run->params = (struct extent){(uintptr_t)routine->values, routine->declarations->params.bytes};
    run->threads =
        run->grid.kiln_threads != routine->bounds.threads || routine->declarations->is_cuda
            ? (unsigned)run->grid.kiln_threads
        : routine->own_threads > 0 ? MIN((unsigned)routine->own_threads, MOST_THREADS)
                                   : MOST_THREADS;
    run->arena = arena_extent(&run->checker->memory.arena);
    run->base = run->deed->code->build->base;
    list_pointers(run);
    *run->deed->code->build->hooks = &run->hooks;
    probe_arguments(run);
    watch_install(run, shortcut_touch);
    bool is_whole = true, knew_thread = false;
    for (int64_t block = 0; block < run->grid.kiln_count; block++) {
        is_whole &= block_run(run, block);
        knew_thread |= run->knows_thread;
    }
    *run->deed->code->build->hooks = NULL;
    if (!is_whole)
        forgive_outputs(run);
    if (knew_thread && !run->deed->code->was_remarked)
        log_write(run->checker->log, KILN_LOG_INFO,
                  "kernel `%s` asks for its thread's number or count, so from there on check=on "
                  "finds missing barriers only between thread loops",
                  routine->kernel->name);
    run->deed->code->was_remarked |= knew_thread;
}

void run_launch(struct run *run)
{
    const struct launch *launch = &run->op->launch;
    run->grid = grid_describe(launch, run->checker->memory.constant->allocation.start);
    run->grid.kiln_report = raise_error;
    run->grid.kiln_sink = run;
    if (!run->deed->code) { /* there is no telling which host memory it touches */
        place_claim_host(run, (struct extent){0, SIZE_MAX});
        dispatch_run(&launch->dispatch, &run->grid, launch->args, 0, launch->blocks);
    } else if (run->deed->code->statics.bytes == 0) {
        findings_add(run->findings, (struct finding){.count = 1, .text = (char *)STRIPPED});
    } else if (block_open_shared(run)) {
        run_checked(run);
    } else {
        run->findings->starved = true;
    }
}

void run_free(struct run *run)
{
    for (size_t i = 0; run->shared && i < run->deed->code->shared_count; i++)
        area_free(&run->shared[i]);
    free(run->shared);
    free(run->handovers);
}
