/* The two places where data may lie and steps may run. */
#ifndef KILN_CHAIN_SIDE_H
#define KILN_CHAIN_SIDE_H

#include <kiln/chain.h>

#define HOST KILN_SIDE_HOST
#define DEVICE KILN_SIDE_DEVICE
#define SIDES 2
#define ON(side) (1u << (side))
#define OTHER(side) ((side) == HOST ? DEVICE : HOST)

static inline const char *side_name(kiln_side side)
{
    return side == HOST ? "host" : "device";
}

#endif
