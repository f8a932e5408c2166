/* An error that a kernel raised, as the back ends pass it from stream to event to stream. */
#ifndef KILN_FAULT_H
#define KILN_FAULT_H

#include <kiln.h>

/* It is copied, so nothing is allocated while work runs. */
struct fault {
    uint64_t serial; /* of the launch; 0 if there is no fault */
    int64_t block, values[4];
    char kernel[128];
    char failure[256]; /* such as an assert's; empty after kiln_raise() */
};

/* The first fault to be merged wins. */
void fault_merge(struct fault *into, const struct fault *other);

/* The fault of the launch that was queued first wins. */
void fault_merge_earliest(struct fault *into, const struct fault *other);

/* Returns the fault, or KILN_OK, as the calling thread's result. */
kiln_status fault_report(const struct fault *fault);

#endif
