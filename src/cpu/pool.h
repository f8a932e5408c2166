/* Which workers are awake. Enough spin to make up the teams that ops have lately needed, and one
 * more *watches* for ops that have no runner, or that last longer than was expected. */
#ifndef KILN_CPU_POOL_H
#define KILN_CPU_POOL_H

#include "src/cpu/stream.h"

/* The share that a worker gets where it can. Share 0 is that of the application's thread. */
static inline int pool_usual_share(const struct executor *executor, int index)
{
    return index + 1 == executor->cores ? 0 : index + 1;
}

void pool_set_state(struct pool *pool, struct worker *worker, enum worker_state state);

bool pool_has_op_without_runner(const struct executor *executor);

/* How many more threads can spin or run without taking a core from each other, from a compiler or
 * from the application. It may be negative. */
int pool_spare_cores(const struct executor *executor);

/* Asks for this many workers beyond those that are awake or on their way. */
void pool_wake(struct executor *executor, int count);

/* For a worker that has been woken: it passes the call on, so that many wake as a tree. */
void pool_arrive(struct executor *executor);

/* Sees to it that some worker will look at the ready ops, if there is room for a runner. */
void pool_keep_watch(struct executor *executor);

/* Sends idle workers to sleep while they are more than the cores. */
void pool_shed(struct executor *executor);

/* Wakes every worker, for good. */
void pool_dismiss_all(struct executor *executor);

#endif
