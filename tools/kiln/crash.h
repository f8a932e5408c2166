/* A kernel's own faults end the process; this says what most likely went wrong. */
#ifndef KILN_TOOLS_KILN_CRASH_H
#define KILN_TOOLS_KILN_CRASH_H

#include "tools/kiln/binding.h"

/* Until crash_forget(), a fault prints a hint with the buffers' sizes, and exits with status 1. */
void crash_expect(const struct bindings *bindings);
void crash_forget(void);

#endif
