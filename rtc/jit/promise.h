/* A promised build is one that a short job has missed run after run. The program's exit waits for
 * it, for a bounded time, so that the next run finds it on disk. */
#ifndef KILN_RTC_JIT_PROMISE_H
#define KILN_RTC_JIT_PROMISE_H

#include "base/clock.h"

#define PROMISE_PATIENCE (10 * SECOND)

/* They count the promises of all devices. Each one made is ended once, kept or not. */
void promise_make(void);
void promise_end(void);

#endif
