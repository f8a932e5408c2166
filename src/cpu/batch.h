/* Runs tiny launches on one thread, with no deal, and with one visit to the lock for many. Shared
 * among cores, they would cost far more in traffic than in work. */
#ifndef KILN_CPU_BATCH_H
#define KILN_CPU_BATCH_H

#include "src/cpu/stream.h"

/* Runs the tiny launches at the head of a ready stream, letting go of the lock meanwhile. Returns
 * false if there are none; else *done is how many it ran to their end. */
bool batch_run(struct cpu_stream *stream, size_t *done);

#endif
