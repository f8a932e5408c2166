/* The hooks for locals, and for mistakes that a build sees by itself. */
#ifndef KILN_CHECK_HOOKS_H
#define KILN_CHECK_HOOKS_H

#include "lang/check/abi.h"

void hooks_install(struct check_port *port);

/* The doubt of a value that a shuffle at that site has taken from an absent lane. */
static inline int32_t doubt_of_shuffle(uint32_t site, int lane)
{
    return ~(int32_t)(site << 5 | (uint32_t)lane);
}

#endif
