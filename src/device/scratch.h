/* A stream's scratch, for the calls that Kiln makes of several launches. The stream's order keeps
 * one call's use apart from the next's. */
#ifndef KILN_DEVICE_SCRATCH_H
#define KILN_DEVICE_SCRATCH_H

#include <kiln.h>
#include <pthread.h>
#include <sys/queue.h>

struct scratch {
    pthread_mutex_t lock; /* held while a call queues the launches that use it */
    void *start;
    size_t bytes;
    LIST_ENTRY(scratch) link;
};

/* Those of a device's streams that have memory. */
struct scratches {
    pthread_mutex_t lock;
    LIST_HEAD(, scratch) list;
};

/* On success the scratch is this thread's, until it gives it back. */
kiln_status scratch_take(kiln_stream *stream, size_t bytes, void **out);
void scratch_give_back(kiln_stream *stream);

/* For a stream that is being destroyed, and a device that is being closed. */
void scratch_drop(kiln_device *device, struct scratch *scratch);
void scratch_drop_all(kiln_device *device);

#endif
