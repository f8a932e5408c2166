#include "src/cpu/idle.h"

#include "src/cpu/spread.h"
#include "src/cpu/turn.h"

/* Each look that the watcher takes costs the thread that queues work a cache miss. So it looks
 * often while it finds work to lead, and ever more rarely while others run the ops. */
#define SHORTEST_PAUSE 200
#define LONGEST_PAUSE (4 * MICROSECOND)

/* How long an op is on offer before the watcher comes: one that has no runner, and one that has.
 * The thread that queued an op is quicker to lead it, if it is about to wait for it. */
#define URGENT_TIME 600
#define OVERDUE_TIME (40 * MICROSECOND)

#define YIELD_PERIOD (25 * MICROSECOND) /* in case other programs want the core */
#define NAP_TIME MILLISECOND

/* ---- Spinning, without the lock ---- */

/* The watcher's looks during one spin. */
struct looks {
    uint64_t offer, activity; /* as last seen */
    int64_t offered_since, next;
};

/* Returns whether an op needs this worker. Any new op puts off `give_up`. */
static bool look(const struct executor *executor, struct watch *watch, struct looks *looks,
                 int64_t now, int64_t *give_up)
{
    const uint64_t offer = atomic_load_explicit(&executor->offer, memory_order_relaxed);
    const uint64_t activity = atomic_load_explicit(&executor->activity, memory_order_relaxed);
    if (activity != looks->activity) {
        *give_up = now + SPIN_TIME;
        watch->pause = MIN(2 * watch->pause + SHORTEST_PAUSE, LONGEST_PAUSE);
    }
    if (offer != looks->offer)
        looks->offered_since = now;
    const bool urgent = offer & OFFER_URGENT;
    *looks = (struct looks){offer, activity, looks->offered_since,
                            now + (urgent ? URGENT_TIME : MAX(watch->pause, SHORTEST_PAUSE))};
    if (offer == 0 || (offer == watch->passed_over && !urgent) ||
        now - looks->offered_since < (urgent ? URGENT_TIME : OVERDUE_TIME))
        return false;
    watch->passed_over = offer;
    watch->pause = 0;
    return true;
}

/* Returns whether the worker can go on spinning, with no visit to the lock. */
static bool help(const struct executor *executor, struct mailbox *mailbox, uint64_t ticket)
{
    if (!mailbox_change(mailbox, ticket, MAIL_POSTED, MAIL_ACCEPTED))
        return true;
    mailbox_note_cpu(mailbox, sched_getcpu());
    const struct deal deal = mailbox->deal;
    __builtin_prefetch(deal.op);
    __builtin_prefetch((const char *)deal.op + CACHE_LINE);
    __builtin_prefetch(mailbox->payload);
    const struct interruption interruption = executor_interruption(executor);
    struct effort effort = {0};
    const bool ran_out = deal_run(&deal, &interruption, &effort);
    mailbox->effort = effort;
    return mailbox_change(mailbox, ticket, MAIL_ACCEPTED, MAIL_DONE) && ran_out &&
           (effort.time < OVERDUE_TIME ||
            atomic_load_explicit(&executor->ready_count, memory_order_relaxed) <= 1);
}

static enum idle_end spin(const struct executor *executor, struct mailbox *mailbox,
                          struct watch *watch)
{
    int64_t now = clock_now(), give_up = now + SPIN_TIME, next_yield = now + YIELD_PERIOD;
    struct looks looks = {0};
    for (; now < give_up; now = clock_now()) {
        const uint64_t word = mailbox_read(mailbox);
        if (mail_state(word) == MAIL_DISMISSED)
            break;
        if (mail_state(word) == MAIL_POSTED) {
            if (!help(executor, mailbox, mail_ticket(word)))
                return IDLE_BUSY;
            now = clock_now();
            give_up = now + SPIN_TIME;
            next_yield = now + YIELD_PERIOD;
            looks.next = now + LONGEST_PAUSE; /* its leader is likely to have more */
        } else if (now >= looks.next &&
                   atomic_load_explicit(&mailbox->watches, memory_order_relaxed) &&
                   look(executor, watch, &looks, now, &give_up)) {
            return IDLE_OFFERED;
        } else if (now >= next_yield) {
            sched_yield();
            next_yield = now + YIELD_PERIOD;
        }
        thread_relax();
    }
    return IDLE_TIRED;
}

/* ---- With the lock ---- */

static enum idle_end spin_and_help(struct executor *executor, int index, struct watch *watch)
{
    struct pool *pool = &executor->pool;
    struct worker *worker = &pool->workers[index];
    struct mailbox *mailbox = &executor->mailboxes[index];
    enum idle_end reason = IDLE_TIRED;
    mailbox_write(mailbox, 0, MAIL_DONE);
    pool_set_state(pool, worker, WORKER_SPINNING);
    pool_keep_watch(executor);
    do {
        executor_unlock(executor);
        reason = spin(executor, mailbox, watch);
        executor_lock(executor);
    } while (mail_state(mailbox_read(mailbox)) == MAIL_POSTED);

    const bool abandoned = mail_state(mailbox_read(mailbox)) == MAIL_ABANDONED;
    if (reason == IDLE_OFFERED)
        team_count_answers(executor);
    else
        team_count_answer(executor, index);
    pool_set_state(pool, worker, WORKER_ACTIVE);
    if (abandoned) {
        runner_leave(worker->stream, &mailbox->effort);
        turn_conclude(worker->stream);
    }
    return reason;
}

enum idle_end idle_wake_up(struct executor *executor, int index)
{
    if (executor->pool.stopping)
        return IDLE_TIRED;
    pool_arrive(executor);
    spread_self(executor, index);
    return IDLE_WOKEN;
}

/* A number that changes whenever an op becomes ready, or blocks of the first are claimed. */
static uint64_t progress_of(const struct executor *executor)
{
    const struct cpu_stream *first = TAILQ_FIRST(&executor->ready);
    return executor->activity << 32 ^
           (uint64_t)(first && first->deal.op ? deal_unclaimed(&first->deal) : 0);
}

/* One worker naps while ops come that more workers could run, were there cores for them. */
static enum idle_end sleep_or_nap(struct executor *executor, int index, struct watch *watch)
{
    struct pool *pool = &executor->pool;
    struct worker *worker = &pool->workers[index];
    const bool is_busy = !TAILQ_EMPTY(&executor->ready) || executor->activity != watch->activity;
    const bool lacks_core = pool_spare_cores(executor) < 0 || executor_cores_lent(executor) > 0;
    /* A compiler gives its core back without the lock, perhaps just after this worker has looked.
     */
    const bool naps = ((is_busy && lacks_core) || pool_has_op_without_runner(executor)) &&
                      pool->napping == 0 && pool->running < executor->engine.threads;
    const uint64_t progress = naps ? progress_of(executor) : 0;
    watch->activity = executor->activity;
    mailbox_note_cpu(&executor->mailboxes[index], NO_CPU);
    pool_set_state(pool, worker, naps ? WORKER_NAPPING : WORKER_SLEEPING);
    if (pool->spinning > 0)
        pool_keep_watch(executor);
    executor_unlock(executor);
    const int64_t until = clock_now() + NAP_TIME;
    const struct timespec deadline = {until / SECOND, until % SECOND};
    const bool rang =
        TEMP_FAILURE_RETRY(naps ? sem_clockwait(&worker->alarm, CLOCK_MONOTONIC, &deadline)
                                : sem_wait(&worker->alarm)) == 0;
    executor_lock(executor);
    if (worker->state == WORKER_ACTIVE) {
        if (!rang)
            sem_trywait(&worker->alarm);
        return idle_wake_up(executor, index);
    }
    pool_set_state(pool, worker, WORKER_ACTIVE);
    team_count_answers(executor);
    return progress_of(executor) == progress ? IDLE_STALLED : IDLE_TIRED;
}

enum idle_end idle(struct executor *executor, int index, enum idle_end reason, struct watch *watch)
{
    const bool has_core = pool_spare_cores(executor) >= 0;
    const bool is_held_back = reason == IDLE_OFFERED && watch->passed_over & OFFER_URGENT &&
                              executor->pool.running >= executor_capacity(executor) &&
                              executor->offer == watch->passed_over;
    return has_core && reason != IDLE_TIRED && reason != IDLE_STALLED && !is_held_back
               ? spin_and_help(executor, index, watch)
               : sleep_or_nap(executor, index, watch);
}
