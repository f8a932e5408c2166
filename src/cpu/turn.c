#include "src/cpu/turn.h"

#include "src/cpu/batch.h"
#include "src/cpu/buffer.h"
#include "src/cpu/spread.h"

/* A helper that is this much later than its leader has lost its core, or has the costly blocks. So
 * has one that takes twice the leader's time over a short share. */
#define PATIENCE (4 * MICROSECOND)

/* Work for which a worker takes the core that the application's thread may want back. */
#define WORTH_THE_LAST_CORE (200 * MICROSECOND)

static void destroy_routine(struct executor *executor, struct routine *routine)
{
    executor_unlock(executor);
    routine_destroy(routine);
    executor_lock(executor);
}

/* Removes `count` ops that have run, and frees what only they have kept. */
static void finish(struct cpu_stream *stream, size_t count)
{
    struct executor *executor = executor_of(stream);
    struct routine *unused = stream_finish(stream, count);
    if (!unused && STAILQ_EMPTY(&executor->retired))
        return;
    pool_keep_watch(executor); /* what follows may be slow */
    buffers_reclaim_retired(executor);
    for (struct routine *next = NULL; unused; unused = next) {
        next = unused->next_unused;
        destroy_routine(executor, unused);
    }
}

void turn_conclude(struct cpu_stream *stream)
{
    const struct op *op = stream->head;
    const bool done = op->blocks_done == op->blocks;
    if (stream->ready && (done || deal_unclaimed(&stream->deal) == 0))
        stream_leave_ready(stream, false);
    if (!done || stream->runners > 0)
        return;
    if (stream->deal.first == 0)
        estimate_update(stream->estimates, op, stream->effort.time,
                        stream->effort.slowest_block_time, executor_of(stream)->cores);
    finish(stream, 1);
}

static bool has_long_backlog(const struct cpu_stream *stream)
{
    const int cores = executor_of(stream)->cores;
    const float block_time = estimate_find(stream->estimates, stream->head, cores).block_time;
    return block_time == 0 || block_time * (float)stream->head->blocks * (float)stream->length >
                                  (float)(WORTH_THE_LAST_CORE * cores);
}

/* Takes helpers for the vacant shares or, if the op is overdue, for every core. Those that are
 * asleep come too late to help, but lead for themselves, and then spin for the next op. */
static struct team recruit(struct cpu_stream *stream, bool overdue, enum thieving *thieving)
{
    struct executor *executor = executor_of(stream);
    const int other_streams =
        atomic_load_explicit(&executor->ready_count, memory_order_relaxed) - 1;
    const int room = MIN(executor_capacity(executor), executor->cores) - executor->pool.running;
    const int64_t useful = overdue ? deal_unclaimed(&stream->deal) - 1 : stream->vacant_shares;
    const int wanted = (int)MAX(0, MIN(useful, room - other_streams));
    const int count = MIN(wanted, executor->pool.spinning);
    if (count < stream->vacant_shares)
        *thieving = STEAL_ALL;
    const struct team team = team_gather(stream, count, *thieving);
    if (count < wanted) {
        const int spare = pool_spare_cores(executor) + executor->pool.coming;
        const bool takes_last =
            executor->pool.waiters == 0 && (overdue || has_long_backlog(stream));
        pool_wake(executor, MIN(wanted - count, spare + takes_last));
    }
    return team;
}

/* Roughly: the queued ops are taken to be like this one. */
static void tell_builder(const struct cpu_stream *stream)
{
    const struct op *op = stream->head;
    if (op->kind == OP_LAUNCH && dispatch_may_upgrade(&op->launch.dispatch))
        builder_note_backlog(&op->launch.dispatch.upgrade->native,
                             (int64_t)stream->length * op->blocks - op->blocks_done,
                             stream->deal.width);
}

/* Without the lock. It does the work of helpers that are late, and gives up if it is needed
 * elsewhere or has spun for long. */
static void await_team(const struct executor *executor, struct team team, struct deal *deal,
                       const struct interruption *interruption, struct effort *effort)
{
    if (team_is_done(executor, team))
        return;
    const int64_t since = clock_now();
    const int64_t patience = MAX(PATIENCE, deal->thieving == STEAL_IF_SLOW ? effort->time : 0);
    while (clock_now() - since < patience) {
        if (team_is_done(executor, team))
            return;
        thread_relax();
    }
    team_withdraw(executor, team);
    deal->share = NO_SHARE;
    deal->thieving = STEAL_ALL;
    if (!deal_run(deal, interruption, effort))
        return;
    const int64_t give_up = clock_now() + SPIN_TIME;
    while (!team_is_done(executor, team) && clock_now() < give_up &&
           atomic_load_explicit(&executor->ready_count, memory_order_relaxed) <= 1)
        thread_relax();
}

void turn_take(struct cpu_stream *stream, int share, bool overdue)
{
    struct executor *executor = executor_of(stream);
    size_t done = 0;
    if (batch_run(stream, &done)) {
        finish(stream, done);
        return;
    }
    const bool joins = stream->deal.op != NULL;
    if (joins && deal_unclaimed(&stream->deal) == 0) {
        stream_leave_ready(stream, false);
        return;
    }
    stream_deal(stream);
    runner_enter(stream);
    share = stream_give_share(stream, share, true);
    enum thieving thieving = joins ? STEAL_ALL : stream->deal.thieving;
    const struct team team = recruit(stream, joins && overdue, &thieving);
    const bool lacks_helpers = stream->vacant_shares > 0;
    stream_leave_ready(stream, stream->deal.blocks > 1);
    pool_keep_watch(executor);
    if (!joins)
        tell_builder(stream);
    struct deal deal = stream->deal;
    deal.share = (int16_t)share;
    deal.thieving = (uint8_t)thieving;
    const struct interruption interruption = executor_interruption(executor);
    executor_unlock(executor);

    struct effort effort = {0};
    if (deal_run(&deal, &interruption, &effort))
        await_team(executor, team, &deal, &interruption, &effort);

    executor_lock(executor);
    const bool all_came = team_disband(executor, team);
    if (deal.width > 1)
        spread_others(executor, !all_came || lacks_helpers);
    runner_leave(stream, &effort);
    turn_conclude(stream);
}
