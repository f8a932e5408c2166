/* Tells the user when the host touches device memory. Kiln handles SIGSEGV only while a trap is
 * set, and passes every fault on to whoever had it before. */
#ifndef KILN_CHECK_TRAP_H
#define KILN_CHECK_TRAP_H

#include "src/check/arena.h"

struct trap {
    const struct arena *arena; /* null unless it is set */
    LIST_ENTRY(trap) link;
};

void trap_set(struct trap *trap, const struct arena *arena);
void trap_clear(struct trap *trap);

#endif
