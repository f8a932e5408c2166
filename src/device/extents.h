/* How much of each buffer a kernel of the library uses, so that a launch can be refused where one
 * is too short, or where an output overlaps another. */
#ifndef KILN_DEVICE_EXTENTS_H
#define KILN_DEVICE_EXTENTS_H

#include "rtc/jit/routine.h"

#define EXTENTS_MAX_BUFFERS 5

/* Zeroed, it knows of no buffer. */
struct extents {
    struct buffer_extent {
        const struct extent_rule *rule;
        const kiln_field *buffer;
        const kiln_field *count; /* the argument that `factor` is multiplied by, or null */
        int64_t factor;
    } items[EXTENTS_MAX_BUFFERS]; /* the pointer arguments, which come first */
    size_t count;
};

void extents_find(const char *program, const struct routine *routine, struct extents *out);

/* `rooms` has, by argument, the bytes from its address to the end of its buffer. */
kiln_status extents_check(const struct extents *extents, const char *kernel,
                          const unsigned char *packed, const size_t *rooms);

/* How many elements of `parts` that count takes. */
int64_t extents_count_parts(int64_t n);

#endif
