#include "src/cpu/spread.h"

#define LATE_TIME (100 * MICROSECOND) /* more than a wake-up takes */

/* A move takes some 10 us, and does no good where other programs fill the CPUs. */
#define TIME_BETWEEN_MOVES (500 * MICROSECOND)

static int cpu_of(const struct executor *executor, int index)
{
    return atomic_load_explicit(&executor->mailboxes[index].cpu, memory_order_relaxed);
}

static void add(struct cpus *cpus, int cpu)
{
    if (cpu != NO_CPU)
        CPU_SET_S((size_t)cpu, sizeof cpus->mask, cpus->mask);
}

static void list_taken(const struct executor *executor, int except, struct cpus *taken)
{
    const struct pool *pool = &executor->pool;
    *taken = (struct cpus){0};
    add(taken, pool->application_cpu);
    for (int i = 0; i < pool->size; i++)
        if (i != except && pool->workers[i].state >= WORKER_ACTIVE)
            add(taken, cpu_of(executor, i));
}

/* To the first CPU from `start` on that is not taken. It counts as taken at once. */
static void move(struct executor *executor, int index, const struct cpus *taken, int start)
{
    struct worker *worker = &executor->pool.workers[index];
    struct cpus allowed;
    if (worker->is_moving || pool_spare_cores(executor) < 0 ||
        sched_getaffinity(worker->id, sizeof allowed.mask, allowed.mask) != 0)
        return;
    const int cpu = cpus_next_vacant(&allowed, taken, start);
    if (cpu == NO_CPU)
        return;
    mailbox_note_cpu(&executor->mailboxes[index], cpu);
    worker->is_moving = true;
    executor_unlock(executor);
    cpus_move_thread(worker->id, &allowed, cpu);
    executor_lock(executor);
    worker->is_moving = false;
}

void spread_self(struct executor *executor, int index)
{
    const int cpu = sched_getcpu();
    struct cpus taken;
    list_taken(executor, index, &taken);
    mailbox_note_cpu(&executor->mailboxes[index], cpu);
    if (CPU_ISSET_S((size_t)cpu, sizeof taken.mask, taken.mask))
        move(executor, index, &taken, cpu);
}

static bool is_late(const struct executor *executor, int index)
{
    const struct worker *worker = &executor->pool.workers[index];
    if (worker->state == WORKER_ACTIVE)
        return worker->id != 0 && !worker->leads;
    return worker->state == WORKER_SPINNING &&
           mail_state(mailbox_read(&executor->mailboxes[index])) == MAIL_WITHDRAWN;
}

void spread_others(struct executor *executor, bool missed)
{
    struct pool *pool = &executor->pool;
    if (!missed) {
        pool->spread_at = 0;
        return;
    }
    const int64_t now = clock_now();
    if (pool->spread_at == 0)
        pool->spread_at = now + LATE_TIME;
    if (now < pool->spread_at)
        return;
    pool->spread_at = now + TIME_BETWEEN_MOVES;
    for (int i = 0; i < pool->size; i++) {
        if (!is_late(executor, i))
            continue;
        struct cpus taken;
        list_taken(executor, i, &taken);
        add(&taken, sched_getcpu());
        move(executor, i, &taken, cpu_of(executor, i) + 1);
    }
}
