/* What a build for `check=on` tells the library. Not for users.
 *
 * A `site` is an address in the kernel's code, just past the call that tells of it. */
#ifndef KILN_DETAIL_CHECK_ABI_H
#define KILN_DETAIL_CHECK_ABI_H

#include <stddef.h>
#include <stdint.h>

enum kiln_touch_ {
    KILN_TOUCH_READ_,
    KILN_TOUCH_WRITE_,
    KILN_TOUCH_ADD_, /* these three are atomic */
    KILN_TOUCH_UPDATE_,
    KILN_TOUCH_EXCHANGE_,
    KILN_TOUCH_OF_BLOCK_ = 8 /* added to an atomic that is one only in shared memory */
};

enum kiln_note_ {
    KILN_NOTE_ENTER_, /* a loop of `value` iterations that threads share; 0 for KILN_ONCE */
    KILN_NOTE_STEP_,  /* an iteration starts; the value counts from 0 */
    KILN_NOTE_LEAVE_,
    KILN_NOTE_BARRIER_,
    KILN_NOTE_COLLECTIVE_, /* the value is 0 if each thread gets a result of its own */
    KILN_NOTE_FENCE_,
    KILN_NOTE_ROOM_,  /* the value is the address of a struct kiln_room_ that is now in use */
    KILN_NOTE_THREAD_ /* the kernel asks for its thread's number, or for their count */
};

/* The build's `kiln_hooks_` points to these while it runs. A hook need not return. */
struct kiln_hooks_ {
    /* Before each access to memory, but for most to the thread's own variables. */
    void (*touch)(struct kiln_hooks_ *hooks, uintptr_t address, size_t bytes, int how,
                  uintptr_t site);
    void (*note)(struct kiln_hooks_ *hooks, int what, int64_t value, uintptr_t site);
    /* Before an index leaves an array whose length the compiler knows. */
    void (*stray)(struct kiln_hooks_ *hooks, const char *type, int64_t index, uintptr_t site);
    int silent; /* the kernel prints nothing */
};

#endif
