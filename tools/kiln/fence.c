#include "tools/kiln/fence.h"

#include "base/common.h"
#include "base/error.h"
#include "src/device/inspect.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define BUFFER_ALIGNMENT ((size_t)64) /* what kiln_malloc() promises */
#define WALL_BYTES (64 * KIB)         /* whole pages on any CPU, and more than most rows */
#define FRONT_BYTES (4 * KIB)
#define KNOWN_BYTE ((char)0xa5) /* as a float it is tiny, so that adding to it shows too */

/* A checking device sees more, but only if it knows the true sizes. */
static bool allows_fences(const kiln_device *device)
{
    const char *name = device_name(device);
    return (strcmp(name, "cpu") == 0 || strcmp(name, "host") == 0) &&
           !device_options(device)->values[OPTION_CHECK].number;
}

kiln_status fence_allocate(kiln_device *device, const struct array *array, void **buffer,
                           struct fence *fence)
{
    const size_t bytes = array->bytes;
    if (!allows_fences(device))
        return kiln_malloc(device, bytes, buffer);
    const size_t page = (size_t)getpagesize(), padded = roundup(bytes, BUFFER_ALIGNMENT);
    void *memory = NULL;
    TRY(kiln_malloc(device, FRONT_BYTES + padded + page + WALL_BYTES, &memory));
    char *first = (char *)memory + FRONT_BYTES + -((uintptr_t)memory + FRONT_BYTES + padded) % page;
    *buffer = first;
    *fence = (struct fence){first - FRONT_BYTES, first, first + bytes, first + padded,
                            first + padded + WALL_BYTES};
    memset(fence->front, KNOWN_BYTE, FRONT_BYTES);
    memset(fence->start, KNOWN_BYTE, padded - bytes);
    if (mprotect(fence->wall, WALL_BYTES, PROT_NONE) != 0)
        return FAIL(KILN_ERR_NO_MEMORY, "cannot protect the memory behind it: %m");
    return KILN_OK;
}

static bool is_known(const char *at, const char *end)
{
    while (at != end && *at == KNOWN_BYTE)
        at++;
    return at == end;
}

const char *fence_find_damage(const struct fence *fence)
{
    if (!is_known(fence->start, fence->wall))
        return "past the end";
    return is_known(fence->front, fence->first) ? NULL : "before the start";
}

void fence_remove(const struct fence *fence)
{
    if (fence->wall)
        mprotect(fence->wall, WALL_BYTES, PROT_READ | PROT_WRITE);
}
