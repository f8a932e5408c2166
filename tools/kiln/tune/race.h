/* The final between the fastest settings. They run in turns, so that a change in the machine's
 * speed meets all alike, until each is known to be slower than the leader, or as fast within 1%. */
#ifndef KILN_TOOLS_KILN_TUNE_RACE_H
#define KILN_TOOLS_KILN_TUNE_RACE_H

#include "tools/kiln/tune/crew.h"
#include "tools/kiln/tune/standings.h"

/* Gives the contenders their places and new times. Their outputs are compared again, and those that
 * fail drop out. Past the deadline it runs only what a setting needs to be trusted. */
kiln_status race_run(struct crew *crew, struct trials *trials, int64_t deadline,
                     struct race_result *out);

#endif
