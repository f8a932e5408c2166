/* A value aligned past what libtcc can pass, in a file of its own. */
#include "shapes.h"

#include <kiln/kernel.h>

KILN_KERNEL(aligned, KILN_OUT(int64_t, out), KILN_VAL(struct cache_line, line))
{
#if defined(__aarch64__) && !defined(__clang__) /* gcc aligns no argument past 16 bytes there */
    const volatile uintptr_t address = (uintptr_t)&line % 16;
#else
    const volatile uintptr_t address = (uintptr_t)&line;
#endif
    *out = line.value + (int64_t)(address % 64);
}
