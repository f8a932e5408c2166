/* Keeping each awake thread on a CPU of its own, without binding any.
 *
 * When Linux wakes a thread it may choose a CPU that is busy, and leave it there for tens of
 * milliseconds while another CPU idles. A team that needs every core then runs at half its speed.
 * Both functions let go of the lock while they move a worker. */
#ifndef KILN_CPU_SPREAD_H
#define KILN_CPU_SPREAD_H

#include "src/cpu/pool.h"

/* For a worker that has just woken: it moves if it has landed on another thread's CPU. */
void spread_self(struct executor *executor, int index);

/* For a leader, at the end of its turn. A worker that waits behind another thread cannot move
 * itself, so one that has been `missed` in turn after turn is moved from here. */
void spread_others(struct executor *executor, bool missed);

#endif
