/* What the library's kernels expect of their caller, and cannot check for themselves. */
#ifndef KILN_TOOLS_KILN_LIBRARY_H
#define KILN_TOOLS_KILN_LIBRARY_H

#include "tools/kiln/binding.h"

/* Refuses the lengths that a launch cannot see to be wrong. `defaults` are the parameters'. */
kiln_status library_check_lengths(const char *program, const struct bindings *bindings,
                                  const void *defaults);

#endif
