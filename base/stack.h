/* Runs a compiler on the calling thread, but apart from that thread's stack, locale and
 * floating-point mode. A thread of its own would cost two wake-ups, and could not call dlopen()
 * while the caller is in a library's constructor. */
#ifndef KILN_BASE_STACK_H
#define KILN_BASE_STACK_H

#include <kiln.h>

struct stack;

/* Only the pages that are touched take memory. */
kiln_status stack_create(size_t bytes, struct stack **out);
void stack_destroy(struct stack *stack);

/* Calls `run` on the stack, in the C locale and the default floating-point mode. Signals wait
 * meanwhile, since a handler may count on the thread's own stack, as those of garbage collectors
 * do. With `interruptible`, those by which a user stops a program do not wait. */
kiln_status stack_call(struct stack *stack, bool interruptible, kiln_status (*run)(void *context),
                       void *context);

#endif
