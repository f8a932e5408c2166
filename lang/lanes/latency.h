/* A thread that runs alone waits for each round of a loop before the next, where lanes do not. */
#ifndef KILN_LANG_LANES_LATENCY_H
#define KILN_LANG_LANES_LATENCY_H

#include "lang/flow/flow.h"

/* In cycles: the longest way from a variable's value in one round to its value in the next. It is 0
 * for a loop that holds another. */
int latency_of_round(const struct flow *flow, const struct stmt *loop);

#endif
