#include "src/cuda/pins.h"

#include "src/cuda/driver.h"
#include "src/cuda/timeline.h"

#include <search.h>
#include <stdlib.h>

struct pin {
    void *start;
    size_t bytes;
    int devices;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *pins; /* a tsearch() tree */

static int compare_starts(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)((const struct pin *)left)->start;
    const uintptr_t b = (uintptr_t)((const struct pin *)right)->start;
    return (a > b) - (a < b);
}

static struct pin *find(void *start)
{
    struct pin *const *found = tfind(&(struct pin){.start = start}, &pins, compare_starts);
    return found ? *found : NULL;
}

static void forget(struct pin *pin)
{
    tdelete(pin, &pins, compare_starts);
    free(pin);
}

static cu_result pin_locked(void *start, size_t bytes)
{
    struct pin *pin = find(start);
    if (pin && pin->bytes != bytes)
        return NV_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    if (pin) {
        pin->devices++;
        return 0;
    }
    pin = malloc(sizeof *pin);
    if (!pin)
        return NV_ERROR_OUT_OF_MEMORY;
    *pin = (struct pin){start, bytes, 1};
    const cu_result result =
        tsearch(pin, &pins, compare_starts)
            ? driver.cuMemHostRegister(start, bytes,
                                       NV_MEMHOSTREGISTER_PORTABLE | NV_MEMHOSTREGISTER_DEVICEMAP)
            : NV_ERROR_OUT_OF_MEMORY;
    if (result != 0)
        forget(pin);
    return result;
}

kiln_status cuda_pin(struct engine *engine, void *start, size_t bytes)
{
    const struct gpu *gpu = timeline_of(engine)->gpu;
    if (!gpu->reaches_registered_memory)
        return FAIL(KILN_ERR_UNAVAILABLE, "%s cannot reach host memory by the host's addresses",
                    gpu->name);
    const bool entered = gpu_enter(gpu);
    pthread_mutex_lock(&lock);
    const cu_result result = pin_locked(start, bytes);
    pthread_mutex_unlock(&lock);
    gpu_leave(entered);
    if (result == NV_ERROR_HOST_MEMORY_ALREADY_REGISTERED)
        return FAIL(KILN_ERR_INVALID,
                    "the range at %p overlaps memory that is already pinned for CUDA", start);
    struct timeline *timeline = timeline_enter(engine);
    return timeline_leave(timeline, timeline_check(timeline, result, "cannot pin the memory"));
}

void cuda_unpin(struct engine *engine, void *start)
{
    const bool entered = gpu_enter(timeline_of(engine)->gpu);
    pthread_mutex_lock(&lock);
    struct pin *pin = find(start);
    if (pin && --pin->devices == 0) {
        driver.cuMemHostUnregister(start);
        forget(pin);
    }
    pthread_mutex_unlock(&lock);
    gpu_leave(entered);
}
