/* The hooks for memory. */
#ifndef KILN_CHECK_ACCESS_H
#define KILN_CHECK_ACCESS_H

#include "lang/check/abi.h"

/* It clears the rest. */
void access_install(struct check_port *port);

#endif
