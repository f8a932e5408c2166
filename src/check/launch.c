/* Running a launch, block by block. */
#include "src/check/race.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONG_SPIN (2 * SECOND)
#define STRIPPED                                                                                   \
    "check=on ran no kernel whose build has lost its symbols: leave out the cflag that strips"

static void raise_error(void *sink, int64_t block, int64_t code, int64_t a, int64_t b, int64_t c)
{
    struct run *run = sink;
    struct fault *fault = &run->findings->fault;
    if (run->probe || fault->serial != 0)
        return;
    *fault = (struct fault){run->op->serial, block, {code, a, b, c}, ""};
    snprintf(fault->kernel, sizeof fault->kernel, "%s", run->deed->routine->kernel->name);
}

static void list_pointers(struct run *run)
{
    struct memory *memory = &run->checker->memory;
    const struct field_list *arguments = &run->deed->routine->kernel->arguments;
    for (size_t i = 0; i < arguments->count; i++) {
        struct pointer pointer = {.field = &arguments->fields[i]};
        if (pointer.field->role == KILN_ROLE_VAL_)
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
            if (p->area && (p->field->role == KILN_ROLE_IN_) == (pass == 0))
                p->area->input_of = pass == 0 ? run->first_epoch : 0;
}

/* ---- Shared memory ---- */

static bool open_shared(struct run *run)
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

bool run_block(struct run *run, int64_t block)
{
    renew_shared(run, block == 0 || run->probe);
    race_start_block(run);
    run->spin.repeats = 0;
    run->spins_since = 0;
    run->stamp.block = (uint32_t)block;
    run->stamp.thread = run->threads == 1 ? SOME_THREAD : EVERY_THREAD;
    run->depth = 0;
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

void run_yield(struct run *run)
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
    checker_yield(run->checker);
    swap_shared(run, store, true);
    free(store);
    *run->deed->code->build->hooks = &run->hooks;
    history_resume(&run->checker->history, run->slot, run->op->order);
    run->records = run->checker->history.records;
    memset(run->host_pages, 0, sizeof run->host_pages); /* copies may have borrowed them */
    memset(run->sights, 0, sizeof run->sights);
}

/* What a broken-off block would have written is not to be reported as unwritten too. */
static void forgive_outputs(const struct run *run)
{
    for (const struct pointer *p = run->pointers; p < run->pointers + run->pointer_count; p++)
        if (p->field->role != KILN_ROLE_IN_ && p->area && p->area->written)
            memset(p->area->written, 1, p->extent.bytes);
}

static void run_checked(struct run *run)
{
    const struct routine *routine = run->deed->routine;
    run->arguments = (struct extent){(uintptr_t)run->op->payload, routine->kernel->arguments.bytes};
    run->params = (struct extent){(uintptr_t)routine->values, routine->module->layout.params.bytes};
    run->threads = routine->has_own_threads ? MIN((unsigned)routine->bounds.threads, MOST_THREADS)
                                            : MOST_THREADS;
    run->arena = arena_extent(&run->checker->memory.arena);
    run->base = run->deed->code->build->base;
    list_pointers(run);
    *run->deed->code->build->hooks = &run->hooks;
    probe_arguments(run);
    watch_install(run);
    bool is_whole = true, knew_thread = false;
    for (int64_t block = 0; block < run->grid.kiln_count; block++) {
        is_whole &= run_block(run, block);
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
    run->grid = (struct kiln_block_){
        .kiln_count = launch->blocks,
        .kiln_step = (uint64_t)INT64_MAX / (uint64_t)launch->blocks + 1,
        .kiln_params = launch->routine->values,
        .kiln_constant = run->checker->memory.constant->allocation.start,
        .kiln_index = launch->index,
        .kiln_threads = 1,
        .kiln_report = raise_error,
        .kiln_sink = run,
    };
    if (!run->deed->code) { /* there is no telling which host memory it touches */
        place_claim_host(run, (struct extent){0, SIZE_MAX});
        dispatch_run(&launch->dispatch, &run->grid, launch->args, 0, launch->blocks);
    } else if (run->deed->code->statics.bytes == 0) {
        findings_add(run->findings, (struct finding){.count = 1, .text = (char *)STRIPPED});
    } else if (open_shared(run)) {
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
