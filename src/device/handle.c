/* How long a device lives, and when its handles may be used. */
#include "base/trace.h"
#include "src/device/device.h"

#include <stdlib.h>

static unsigned forks; /* written only by a child's one thread, as it starts */

static void count_fork(void)
{
    forks++;
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

unsigned device_fork_depth(void)
{
    return forks;
}

bool device_is_inherited(const kiln_device *device)
{
    return device->forks != forks;
}

kiln_status device_check(const kiln_device *device)
{
    if (device_is_inherited(device))
        return FAIL(KILN_ERR_DEVICE, "the device was opened before a fork: open a new one");
    return device->closed ? FAIL(KILN_ERR_INVALID, "the device is closed") : KILN_OK;
}

void device_release(kiln_device *device)
{
    if (!refcount_release(&device->owners))
        return;
    if (device->engine)
        device->backend->destroy(device->engine);
    rtc_destroy(&device->rtc);
    trace_destroy(device->log.trace);
    options_free(&device->options);
    pthread_mutex_destroy(&device->regions.lock);
    free(device->fills.items);
    free(device);
}

void *device_new_handle(kiln_device *device, size_t bytes)
{
    void *handle = calloc(1, bytes);
    if (handle)
        refcount_retain(&device->owners);
    return handle;
}

void device_free_handle(kiln_device *device, void *handle)
{
    free(handle);
    device_release(device);
}
