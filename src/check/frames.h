/* The locals of a launch's threads: a *frame* for each call of a function that has any in memory.
 */
#ifndef KILN_CHECK_FRAMES_H
#define KILN_CHECK_FRAMES_H

#include "src/check/object.h"

/* It outlives the call, as pointers to its locals may, and serves a later one. */
struct frame {
    struct frame *caller; /* or the next spare one */
    struct frame *older;  /* among all */
    int first, count;     /* its variables */
    size_t bytes;
    char *memory;
    struct object **objects;
};

struct frames {
    const struct check_table *table;
    struct frame **spares; /* by `first` */
    struct frame *all;
};

/* False if memory ran out. */
bool frames_open(struct frames *frames, const struct check_table *table);
void frames_close(struct frames *frames);

/* Nothing has written its locals. Null if memory ran out. */
struct frame *frames_take(struct frames *frames, int first, int count);
void frames_give(struct frames *frames, struct frame *frame);

/* The local that an address leads into: of a frame or its callers; and of any. They may be null. */
struct object *frame_find(const struct frame *frame, uintptr_t address);
struct object *frames_find(const struct frames *frames, uintptr_t address);

#endif
