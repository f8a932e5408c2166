/* Waiting for ops. A waiter runs its own stream's blocks, which spares short work two wake-ups. */
#ifndef KILN_CPU_WAIT_H
#define KILN_CPU_WAIT_H

#include "src/cpu/stream.h"

/* Until the ops up to `serial` are done. They let go of the lock meanwhile. */
kiln_status wait_for_stream(struct cpu_stream *stream, uint64_t serial, int64_t deadline);
kiln_status wait_for_all(struct executor *executor, uint64_t serial, int64_t deadline);

/* See kiln_stream_stop(). */
kiln_status wait_for_stop(struct cpu_stream *stream);

#endif
