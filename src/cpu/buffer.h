/* Device memory. Pointers may be stored in structs, so nobody knows which ops use a buffer: a freed
 * one is kept until all the ops that were queued before the free are done. */
#ifndef KILN_CPU_BUFFER_H
#define KILN_CPU_BUFFER_H

#include "src/cpu/stream.h"

struct buffer {
    struct allocation allocation;
    void *mapping; /* null if it is on the heap */
    size_t mapped_bytes;
    uint64_t serial; /* once it is freed, the last op that may use it */
    STAILQ_ENTRY(buffer) link;
};

/* Finds memory for `allocation.bytes`. It needs no lock. */
bool buffer_obtain(struct buffer *buffer);

/* Frees the retired buffers that no op can reach, letting go of the lock meanwhile. */
void buffers_reclaim_retired(struct executor *executor);

#endif
