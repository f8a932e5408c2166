/* Which `parts` a first launch of the library has filled, and from what.
 *
 * Their second launch cannot tell a scratch that was filled from one that was not. Where no first
 * launch vouches for it, it gets null instead, and does the whole job by itself.
 *
 * Memory that is not Kiln's may be freed and used again unseen, so there the second launch gets a
 * copy of what the first one wrote. */
#ifndef KILN_DEVICE_FILLS_H
#define KILN_DEVICE_FILLS_H

#include "src/backend.h"

/* Which of two launches a kernel is. */
struct stage {
    char job; /* the same in both; 0 if the kernel is neither */
    bool is_second;
};

struct fills {
    const struct backend *backend;
    struct engine *engine;
    pthread_mutex_t lock;
    struct fill *items; /* the oldest first */
    size_t count, capacity;
    bool has_warned;
};

struct stage fills_stage_of(const char *program, const char *kernel);

/* `packed` is a launch's arguments, here and below. */
void *fills_parts_of(const kiln_signature *kernel, const unsigned char *packed);

/* For a first launch that has been queued. `copier` is its stream if a copy is due, and else null.
 */
void fills_add(struct fills *fills, struct stream *copier, struct stage stage,
               const kiln_signature *kernel, const unsigned char *packed);

/* For a second launch. A fill serves only one, since the input may have changed by the next. If
 * that is to read a copy, the caller gets it, and releases it once the launch is queued. */
struct allocation *fills_use(struct fills *fills, const struct log *log, struct stage stage,
                             const kiln_signature *kernel, unsigned char *packed);

/* For memory that is freed; and for all of it, as the device closes. */
void fills_forget(struct fills *fills, uintptr_t start, size_t bytes);

#endif
