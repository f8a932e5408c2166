/* Runs a queue of tiny launches of one kernel on one thread, with one visit to the lock for many.
 * Taken one by one, they would cost far more in traffic between the cores than in work. */
#ifndef KILN_CPU_BATCH_H
#define KILN_CPU_BATCH_H

#include "src/cpu/stream.h"

bool batch_may_start(const struct cpu_stream *stream);

/* Lets go of the lock meanwhile. Returns how many ops it ran to their end, all of one routine. */
size_t batch_run(struct cpu_stream *stream);

#endif
