/* A value aligned past what libtcc can pass, in a file of its own. */
#include "shapes.h"

#include <kiln/kernel.h>

KILN_KERNEL(aligned, KILN_OUT(int64_t, out), KILN_VAL(struct cache_line, line))
{
    const volatile uintptr_t address = (uintptr_t)&line;
    *out = line.value + (int64_t)(address % 64);
}
