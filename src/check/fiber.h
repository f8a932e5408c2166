/* Stacks for the threads of a block, which take turns on the worker.
 *
 * swapcontext() would serve, but that it calls the system, at many times the cost of a thread's
 * work between two barriers. */
#ifndef KILN_CHECK_FIBER_H
#define KILN_CHECK_FIBER_H

#include <stddef.h>

/* It lies at the top of its stack. */
struct fiber {
    struct fiber *next; /* among the spare ones */
    void *paused;
    char *mapping;
    size_t bytes;
};

/* From a list of spare ones, if that has one which is large enough. Null if memory ran out. */
struct fiber *fiber_take(struct fiber **spares, size_t bytes);
void fiber_give(struct fiber **spares, struct fiber *fiber);
void fibers_free(struct fiber **spares);

/* Calls `run` on the fiber's stack. Both leave in *save where to go on, and return once something
 * switches there. The end of `run` does so too, with what *save holds by then. */
void fiber_start(void **save, struct fiber *fiber, void (*run)(void *), void *argument);
void fiber_switch(void **save, void *to);

#endif
