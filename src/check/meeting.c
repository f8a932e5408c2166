#include "src/check/meeting.h"

#include "lang/tree/builtin.h"
#include "src/check/exchange.h"
#include "src/check/report.h"

/* ---- Hooks ---- */

static void mark(struct check_port *port, int level, int place)
{
    struct thread *thread = thread_of(port);
    level = MIN(level & ~CHECK_IN_SHARE, DEEPEST_LEVEL - 1);
    struct position *position = &thread->positions[level];
    const uint64_t outer = level > 0 ? position[-1].path : 0;
    *position = (struct position){
        place, level < thread->depth && position->place == place ? position->rounds + 1 : 0,
        (outer + (uint64_t)place) * UINT64_C(0x9e3779b97f4a7c15) ^ outer >> 29};
    thread->depth = level + 1;
}

static void pass_fence(struct thread *thread, bool is_for_grid)
{
    struct run *run = thread->run;
    thread->view.fence =
        (struct fence){run_next_epoch(run), thread->view.met, run->phase_epoch, is_for_grid, 0};
}

static void fence(struct check_port *port)
{
    pass_fence(thread_of(port), true);
}

static void meet(struct check_port *port, int builtin, int kind, int source, int mask, int level,
                 int line)
{
    struct thread *thread = thread_of(port);
    struct run *run = thread->run;
    const bool is_of_block = builtin <= BUILTIN_BLOCK_BROADCAST,
               is_exchange = builtin == BUILTIN_EXCHANGE;
    const unsigned lane = run->stamp.thread % WARP_LANES;
    if (thread->is_stopped)
        return;
    if (is_exchange && source == CHECK_EXCHANGE_FENCE) {
        pass_fence(thread, false);
        return;
    }
    thread->call = (struct call){builtin, kind, source, (uint32_t)mask, site_of(line)};
    run->stamp.site = site_of(line);
    if (is_exchange && source != CHECK_EXCHANGE_PRESENT && !((uint32_t)mask >> lane & 1)) {
        report_words(report_add(run, HAZARD_MASK, NO_SIDE, report_side(run, ACT_REACH)), NULL,
                     "0x%08x leaves out the caller, lane %u", (unsigned)mask, lane);
        run->is_upset = true;
        return;
    }
    if (is_of_block && level & CHECK_IN_SHARE) {
        report_words(report_add(run, HAZARD_BARRIER, NO_SIDE, report_side(run, ACT_REACH)),
                     "move it out of the KILN_FOR, thread loop or KILN_ONCE",
                     "not all of a block's threads reach it together");
        run->is_upset = true;
    }
    port->has_left = false;
    port->fuel -= run->hazard_count > 0 || run->findings->count > 0 ? MEETING_FUEL : 0;
    thread_wait(thread, is_of_block ? THREAD_AT_BARRIER : THREAD_IN_WARP_CALL);
}

void meetings_install(struct check_port *port)
{
    port->mark = mark;
    port->fence = fence;
    port->meet = meet;
}

/* ---- Groups ---- */

static uint64_t path_of(const struct thread *thread)
{
    return thread->positions[thread->depth - 1].path;
}

/* Negative if the first would come to its place sooner, were they to run in step. */
static int compare_positions(const struct thread *left, const struct thread *right)
{
    for (int i = 0; i < MIN(left->depth, right->depth); i++) {
        const struct position *a = &left->positions[i], *b = &right->positions[i];
        if (a->place != b->place)
            return a->place < b->place ? -1 : 1;
        if (a->rounds != b->rounds)
            return a->rounds < b->rounds ? -1 : 1;
    }
    return left->depth - right->depth;
}

/* A thread that has ended is put down to the line that it has skipped. */
static struct side side_of(const struct execution *execution, int number, int other)
{
    const struct thread *thread = execution->threads[number];
    struct side side = report_side(execution->run, thread ? ACT_REACH : ACT_SKIP);
    side.stamp.thread = (uint16_t)number;
    side.stamp.site = (thread ? thread : execution->threads[other])->call.site;
    return side;
}

static struct hazard *report_parting(struct execution *execution, enum hazard_kind kind,
                                     int waiting, int other)
{
    struct run *run = execution->run;
    struct hazard *hazard = run->is_upset
                                ? NULL
                                : report_add(run, kind, side_of(execution, waiting, waiting),
                                             side_of(execution, other, waiting));
    run->is_upset |= execution->threads[other] != NULL;
    return hazard;
}

/* Lets go the threads that are 1 in `takes_part`, which has `count` from the thread `first` on. */
static void release(struct execution *execution, int first, int count, const int *takes_part,
                    uint32_t lanes)
{
    struct run *run = execution->run;
    struct view *views[BLOCK_MAX_THREADS];
    const struct call *call = NULL;
    size_t taken = 0;
    for (int i = 0; i < count; i++) {
        if (!takes_part[i])
            continue;
        call = &execution->threads[first + i]->call;
        views[taken++] = &execution->threads[first + i]->view;
        execution->states[first + i] = THREAD_READY;
    }
    if (!call)
        return;
    exchange_values(execution->threads + first, count, takes_part, call);
    if (call->builtin == BUILTIN_EXCHANGE && call->source == CHECK_EXCHANGE_PRESENT)
        return;
    if (lanes)
        run_next_epoch(run);
    else
        run_start_phase(run);
    if (!run->has_only_barriers)
        views_join(views, taken, lanes, run->stamp.epoch);
}

/* ---- Warps ---- */

struct warp {
    struct execution *execution;
    struct thread *const *threads;
    int first, count;
    uint32_t lanes[THREAD_LEFT + 1]; /* by their state */
};

static struct warp warp_at(struct execution *execution, int first)
{
    struct warp warp = {execution,
                        execution->threads + first,
                        first,
                        MIN(WARP_LANES, execution->grid.kiln_threads - first),
                        {0}};
    for (int lane = 0; lane < warp.count; lane++)
        warp.lanes[execution->states[first + lane]] |= 1U << lane;
    return warp;
}

static void release_lanes(const struct warp *warp, uint32_t lanes)
{
    int takes_part[WARP_LANES];
    for (int lane = 0; lane < WARP_LANES; lane++)
        takes_part[lane] = (int)(lanes >> lane & 1);
    release(warp->execution, warp->first, warp->count, takes_part, lanes);
}

static bool has_mask(const struct call *call)
{
    return call->builtin == BUILTIN_EXCHANGE && call->source != CHECK_EXCHANGE_PRESENT;
}

/* Calls with a mask meet wherever they stand, if they do the same. */
static bool meet_each_other(const struct thread *left, const struct thread *right)
{
    const struct call *a = &left->call, *b = &right->call;
    if (has_mask(a) || has_mask(b))
        return has_mask(a) && has_mask(b) && a->mask == b->mask &&
               MIN(a->source, 0) == MIN(b->source, 0);
    return path_of(left) == path_of(right) && compare_positions(left, right) == 0;
}

static uint32_t group_of(const struct warp *warp, int lane)
{
    uint32_t group = 0;
    for (uint32_t rest = warp->lanes[THREAD_IN_WARP_CALL]; rest; rest &= rest - 1)
        if (meet_each_other(warp->threads[lane], warp->threads[__builtin_ctz(rest)]))
            group |= rest & -rest;
    return group;
}

static uint32_t missing_from(const struct warp *warp, int lane, uint32_t group)
{
    return warp->threads[lane]->call.mask & ~group &
           (warp->lanes[THREAD_PAUSED] | warp->lanes[THREAD_IN_WARP_CALL] |
            warp->lanes[THREAD_AT_BARRIER]);
}

/* A call without a mask is among the lanes that come, so the earliest goes first. */
static bool gather(const struct warp *warp, int lane)
{
    const uint32_t group = group_of(warp, lane),
                   absent = ~group & (warp->lanes[THREAD_IN_WARP_CALL] |
                                      warp->lanes[THREAD_AT_BARRIER] | warp->lanes[THREAD_ENDED]);
    const bool needs_all = warp->threads[lane]->call.builtin != BUILTIN_EXCHANGE;
    if (needs_all && warp->lanes[THREAD_PAUSED])
        return false;
    if (needs_all && absent)
        report_words(report_parting(warp->execution, HAZARD_WARP_CALL, warp->first + lane,
                                    warp->first + __builtin_ctz(absent)),
                     NULL, "not all of a warp's lanes reach it together");
    release_lanes(warp, group);
    return true;
}

bool meetings_settle_warp(struct execution *execution, int first)
{
    if (!memchr(execution->states + first, THREAD_IN_WARP_CALL,
                (size_t)MIN(WARP_LANES, execution->grid.kiln_threads - first)))
        return false;
    const struct warp warp = warp_at(execution, first);
    bool has_released = false;
    int earliest = -1;
    for (uint32_t rest = warp.lanes[THREAD_IN_WARP_CALL], group = 0; rest; rest &= ~group) {
        const int lane = __builtin_ctz(rest);
        group = group_of(&warp, lane);
        if (!has_mask(&warp.threads[lane]->call)) {
            if (earliest < 0 || compare_positions(warp.threads[lane], warp.threads[earliest]) < 0)
                earliest = lane;
        } else if (!missing_from(&warp, lane, group)) {
            release_lanes(&warp, group);
            has_released = true;
        }
    }
    return has_released || (earliest >= 0 && gather(&warp, earliest));
}

static void break_stalemate(struct execution *execution, int waiting)
{
    const struct warp warp = warp_at(execution, waiting - waiting % WARP_LANES);
    const int lane = waiting % WARP_LANES;
    const uint32_t group = group_of(&warp, lane);
    const int missing = __builtin_ctz(missing_from(&warp, lane, group));
    report_words(report_parting(execution, HAZARD_MASK, waiting, warp.first + missing), NULL,
                 "0x%08x names lane %d, which waits %s", warp.threads[lane]->call.mask, missing,
                 warp.lanes[THREAD_AT_BARRIER] >> missing & 1 ? "at a barrier"
                 : warp.threads[missing]->call.mask != warp.threads[lane]->call.mask
                     ? "with another mask"
                     : "in another kind of call");
    release_lanes(&warp, group);
}

/* ---- Blocks ---- */

static int find_state(const struct execution *execution, enum thread_state state)
{
    const unsigned char *found =
        memchr(execution->states, (int)state, (size_t)execution->grid.kiln_threads);
    return found ? (int)(found - execution->states) : -1;
}

bool meetings_settle_block(struct execution *execution)
{
    const int held = find_state(execution, THREAD_IN_WARP_CALL),
              waiting = find_state(execution, THREAD_AT_BARRIER),
              ended = find_state(execution, THREAD_ENDED), count = execution->grid.kiln_threads;
    if (held >= 0)
        break_stalemate(execution, held);
    if (held >= 0 || waiting < 0)
        return held >= 0;
    int takes_part[BLOCK_MAX_THREADS], elsewhere = -1;
    const uint64_t path = path_of(execution->threads[waiting]);
    for (int i = count; i-- > 0;) {
        takes_part[i] = execution->states[i] == THREAD_AT_BARRIER;
        elsewhere = takes_part[i] && path_of(execution->threads[i]) != path ? i : elsewhere;
    }
    if (elsewhere >= 0)
        report_words(report_parting(execution, HAZARD_BARRIER, waiting, elsewhere), NULL,
                     "a block's threads wait at different ones, or come to one by different calls");
    else if (ended >= 0)
        report_words(report_parting(execution, HAZARD_BARRIER, waiting, ended), NULL,
                     "some of a block's threads go past it, and on to the kernel's end");
    release(execution, 0, count, takes_part, 0);
    return true;
}
