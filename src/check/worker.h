/* The threads that take turns to run ops, and waiting for them. */
#ifndef KILN_CHECK_WORKER_H
#define KILN_CHECK_WORKER_H

#include "src/check/checker.h"

/* Without the lock. */
kiln_status checker_start(struct checker *checker);
void checker_stop(struct checker *checker);

/* Has the ops up to `serial` run, and waits for those of the slot, letting go of the lock. */
kiln_status checker_wait(struct checker *checker, size_t slot, uint64_t serial, int64_t deadline);

/* The same for a host that only asks: it waits briefly, and not at all if ops are running. */
void checker_nudge(struct checker *checker, size_t slot, uint64_t serial);

#endif
