/* Stopping a block that runs.
 *
 * A kernel's own code holds no lock, so a thread that a signal finds there may call anything, or
 * jump out. One that is found in a function that the kernel has called does so as that returns or,
 * where that cannot be arranged, is signalled again. Nothing here takes a signal until a poll
 * callback or a stop needs it. */
#ifndef KILN_CPU_STOP_H
#define KILN_CPU_STOP_H

#include "src/cpu/op.h"

#include <pthread.h>

/* Runs blocks of the op that is the launch's sink. Returns false if the op has been stopped. */
entry_caller stop_guard_call;

/* For a thread of Kiln's, as it starts. */
void stop_accept_signal(void);

/* Makes the thread leave its block, if that is of an op which has been stopped. */
void stop_nudge(pthread_t thread);

/* Has this thread's poll callback asked while it runs blocks. False if that cannot be arranged. */
bool stop_start_ticks(void);

#endif
