/* The threads of the pool: they lead, help, spin for a moment, and sleep. */
#ifndef KILN_CPU_WORKER_H
#define KILN_CPU_WORKER_H

#include "src/cpu/executor.h"

/* Without the lock. */
kiln_status workers_start(struct executor *executor);
void workers_stop(struct executor *executor);

#endif
