/* Which `parts` a first launch of the library has filled, and from what.
 *
 * Their second launch cannot tell a scratch that was filled from one that was not. Where no first
 * launch vouches for it, it gets null instead, and does the whole job by itself. */
#ifndef KILN_DEVICE_FILLS_H
#define KILN_DEVICE_FILLS_H

#include "rtc/jit/routine.h"

/* Which of two launches a kernel is. */
struct stage {
    char job; /* the same in both; 0 if the kernel is neither */
    bool is_second;
};

struct fills {
    pthread_mutex_t lock;
    struct fill *items; /* the oldest first */
    size_t count, capacity;
    bool has_warned;
};

struct stage fills_stage_of(const char *program, const char *kernel);

/* For a first launch that has been queued. `packed` is its arguments. */
void fills_add(struct fills *fills, struct stage stage, const kiln_signature *kernel,
               const unsigned char *packed);

/* For a second launch. A fill serves only one, since the input may have changed by the next. */
void fills_use(struct fills *fills, const struct log *log, struct stage stage,
               const kiln_signature *kernel, unsigned char *packed);

/* For memory that is freed. */
void fills_forget(struct fills *fills, uintptr_t start, size_t bytes);

#endif
