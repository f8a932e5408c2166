/* A runner's turn at the head of a ready stream. */
#ifndef KILN_CPU_TURN_H
#define KILN_CPU_TURN_H

#include "src/cpu/team.h"

/* Leads: runs blocks with as many helpers as the op is worth, letting go of the lock meanwhile.
 * `share` is the one that this thread usually has. With `overdue`, the op has lasted longer than it
 * was expected to, and is worth every core. The stream may be freed. */
void turn_take(struct cpu_stream *stream, int share, bool overdue);

/* After a runner has left the head: finishes that, if it was the last and all blocks have run. */
void turn_conclude(struct cpu_stream *stream);

#endif
