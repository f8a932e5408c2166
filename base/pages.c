#include "base/pages.h"

#include <sys/mman.h>
#include <unistd.h>

size_t pages_round_up(size_t bytes)
{
    const size_t page = (size_t)getpagesize();
    return roundup(bytes, page);
}

void *pages_map(size_t bytes, int flags)
{
    void *start =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

/* ThreadSanitizer forgets the accesses to whole pages only. It would take the rest for races with
 * a library that dlopen later puts there, as it does not see the loader's mappings. */
void pages_unmap(void *start, size_t bytes)
{
    if (start)
        munmap(start, pages_round_up(bytes));
}
