#include "src/check/block.h"

#include "base/clock.h"
#include "src/check/meeting.h"
#include "src/check/report.h"

#include <inttypes.h>

/* For the hooks and the C library. */
#define SPARE_STACK_BYTES (256 * KIB)

/* Vain polls before other streams get a turn. Little real work makes as many as the first. A block
 * that is known to spin holds up the others for less. */
#define FIRST_REPEATS 500000
#define LATER_REPEATS 16000
#define LONG_SPIN (2 * SECOND)

/* For a first turn, where the thread that one waits for may be the block's last. */
#define SHORT_FUEL (FULL_FUEL / 128)

/* ---- Threads ---- */

static int pause_thread(struct check_port *port)
{
    struct thread *thread = thread_of(port);
    struct execution *execution = thread->execution;
    if (!thread->is_stopped) {
        port->fuel = FULL_FUEL;
        execution->is_hurried = !execution->has_woken && execution->spin.repeats == 0;
        thread_wait(thread, THREAD_PAUSED);
    }
    return thread->is_stopped;
}

void blocks_install(struct check_port *port)
{
    port->pause = pause_thread;
}

/* A compiler's frames may be larger than the front end has counted. */
static struct thread *make_thread(struct execution *execution)
{
    const size_t counted = (size_t)execution->run->deed->table->stack_bytes;
    struct thread *thread = malloc(sizeof *thread);
    struct fiber *fiber = thread ? fiber_take(&execution->run->checker->fibers,
                                              counted + MIN(counted, MIB) + SPARE_STACK_BYTES)
                                 : NULL;
    if (!fiber) {
        free(thread);
        return NULL;
    }
    *thread = (struct thread){
        .port = execution->port, .run = execution->run, .execution = execution, .fiber = fiber};
    return thread;
}

void blocks_free(struct execution *execution)
{
    for (struct thread *next = NULL; execution->spares; execution->spares = next) {
        next = execution->spares->next;
        fiber_give(&execution->run->checker->fibers, execution->spares->fiber);
        free(execution->spares);
    }
}

static void run_thread(void *context)
{
    struct thread *thread = context;
    struct execution *execution = thread->execution;
    const struct run *run = thread->run;
    const unsigned number = run->stamp.thread;
    execution->grid.kiln_caller = (int32_t)number;
    execution->grid.kiln_sink = &thread->port;
    execution->entry(&execution->grid, run->op->payload, run->stamp.block,
                     (int64_t)run->stamp.block + 1);
    execution->states[number] = thread->port.has_left ? THREAD_LEFT : THREAD_ENDED;
    execution->threads[number] = NULL;
    thread->next = execution->spares;
    execution->spares = thread;
}

static struct thread *take_thread(struct execution *execution)
{
    struct thread *thread = execution->spares;
    if (thread)
        execution->spares = thread->next;
    else if (!(thread = make_thread(execution)))
        return NULL;
    if (thread->view.met)
        memset(thread->view.lanes, 0, sizeof thread->view.lanes);
    thread->view.met = thread->view.fence.thread = 0;
    thread->view.knowledge.count = thread->view.knowledge.everywhere = 0;
    thread->port.fuel = FULL_FUEL;
    thread->port.has_left = thread->is_stopped = false;
    thread->depth = 0;
    return thread;
}

static void give_turn(struct execution *execution, int number)
{
    struct run *run = execution->run;
    const bool is_new = execution->states[number] == THREAD_NEW;
    struct thread *thread = !is_new                 ? execution->threads[number]
                            : execution->has_failed ? NULL
                                                    : take_thread(execution);
    if (!thread) {
        run->findings->starved |= !execution->has_failed;
        execution->states[number] = THREAD_LEFT;
        block_fail(execution);
        return;
    }
    run->stamp.thread = (uint16_t)number;
    run->view = &thread->view;
    run->last_atomic = 0;
    if (execution->is_hurried)
        thread->port.fuel = MIN(thread->port.fuel, SHORT_FUEL);
    execution->threads[number] = thread;
    if (is_new)
        fiber_start(&execution->scheduler, thread->fiber, run_thread, thread);
    else
        fiber_switch(&execution->scheduler, thread->fiber->paused);
}

void block_fail(struct execution *execution)
{
    for (int i = 0; i < execution->grid.kiln_threads && !execution->has_failed; i++)
        if (execution->threads[i])
            thread_stop(execution->threads[i]);
    execution->has_failed = execution->run->is_upset = execution->was_broken_off = true;
}

/* ---- Spinning ---- */

struct patience {
    uint64_t spent, limit; /* in vain polls; running out of fuel counts as many */
    int64_t since;         /* 0 until the block spins, and CLOCK_NEVER once that is logged */
    int64_t deadline;      /* 0 until it polls in a launch that has a finding */
};

/* It may as well be waiting for the host or for a stream, so it is not stopped. */
static void warn_of_later_blocks(const struct execution *execution, struct patience *patience)
{
    const struct run *run = execution->run;
    if (execution->spin.repeats < FIRST_REPEATS ||
        run->stamp.block == execution->grid.kiln_count - 1)
        return;
    patience->since = patience->since ? patience->since : clock_now();
    if (clock_now() - patience->since < LONG_SPIN)
        return;
    patience->since = CLOCK_NEVER;
    log_write(run->checker->log, KILN_LOG_WARN,
              "block %" PRIu32
              " of kernel `%s` seems to spin. If it waits for a later block, it never "
              "ends: check=on runs one block at a time, and a GPU need not run all at once",
              run->stamp.block, run->deed->routine->kernel->name);
}

static void let_other_streams_run(struct execution *execution)
{
    struct run *run = execution->run;
    report_hazards(run); /* they point to other slots' deeds, which may move */
    run->yield(run->checker);
    history_resume(&run->checker->history, run->slot, run->op->order);
    run->records = run->checker->history.records;
    run_next_epoch(run);
    objects_forget_pages(&execution->objects);
}

/* A mistake may keep a loop from ending, and then nobody would learn of it. A block that polls may
 * yet get what it waits for. */
static bool is_hopeless(const struct run *run, struct patience *patience, bool has_polled)
{
    if (!report_is_certain(run))
        return false;
    if (has_polled && !patience->deadline)
        patience->deadline = clock_now() + LONG_SPIN;
    return !has_polled || clock_now() >= patience->deadline;
}

/* False if no thread has paused. One that was stopped may hold what the others wait for. */
static bool wake_paused(struct execution *execution, struct patience *patience)
{
    unsigned char *const end = execution->states + execution->grid.kiln_threads;
    unsigned char *state =
        memchr(execution->states, THREAD_PAUSED, (size_t)execution->grid.kiln_threads);
    if (!state)
        return false;
    for (; state < end; state++)
        *state = *state == THREAD_PAUSED ? THREAD_READY : *state;
    const bool has_polled = execution->spin.repeats > patience->spent;
    execution->has_woken = true;
    execution->is_hurried = false;
    if (is_hopeless(execution->run, patience, has_polled)) {
        execution->is_given_up = true;
        block_fail(execution);
        return true;
    }
    patience->spent = execution->spin.repeats;
    patience->limit -= has_polled ? 0 : MIN(patience->limit, LATER_REPEATS);
    if (patience->spent < patience->limit)
        return true;
    patience->limit = patience->spent + LATER_REPEATS;
    if (execution->was_broken_off) {
        block_fail(execution);
    } else {
        warn_of_later_blocks(execution, patience);
        let_other_streams_run(execution);
    }
    return true;
}

/* ---- The block ---- */

static void run_warp(struct execution *execution, int first)
{
    const int end = MIN(first + WARP_LANES, execution->grid.kiln_threads);
    do {
        for (int number = first; number < end; number++)
            if (execution->states[number] <= THREAD_READY)
                give_turn(execution, number);
    } while (meetings_settle_warp(execution, first));
}

void block_run(struct execution *execution, int64_t block)
{
    struct run *run = execution->run;
    struct patience patience = {.limit = FIRST_REPEATS};
    run_start_phase(run);
    run->block_epoch = run->phase_epoch;
    run->stamp.block = (uint32_t)block;
    run->is_upset = execution->has_failed = execution->has_woken = false;
    execution->spin.repeats = 0;
    memset(execution->states, THREAD_NEW, (size_t)execution->grid.kiln_threads);
    objects_start_block(&execution->objects);
    do {
        for (int first = 0; first < execution->grid.kiln_threads; first += WARP_LANES)
            run_warp(execution, first);
    } while (wake_paused(execution, &patience) || meetings_settle_block(execution));
    sharing_judge(&execution->sharing, run);
}
