#include "src/cuda/driver.h"

#include "base/common.h"
#include "base/error.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_GPUS 64
#define OLDEST_DRIVER 12010 /* the first whose kernels take more than 4 KiB of arguments */

struct driver driver;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* round the loading of all below */
static _Atomic pid_t loader;                             /* the process that started the driver */
static int version;
static struct gpu gpus[MAX_GPUS];

void driver_describe(cu_result result, const char *what)
{
    const char *name = NULL;
    const char *meaning = NULL;
    driver.cuGetErrorName(result, &name);
    driver.cuGetErrorString(result, &meaning);
    error_describe("%s: %s (%s)", what, meaning ? meaning : "unknown error", name ? name : "?");
}

static kiln_status need(cu_result result, const char *what)
{
    if (result == 0)
        return KILN_OK;
    driver_describe(result, what);
    return result == NV_ERROR_OUT_OF_MEMORY ? KILN_ERR_NO_MEMORY : KILN_ERR_UNAVAILABLE;
}

static kiln_status load_driver(void)
{
    static const char *const names[] = {DRIVER_FUNCTIONS(SYMBOL_NAME) NULL};
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(KILN_ERR_UNAVAILABLE, "no NVIDIA driver: %s", dlerror());
    if (symbols_find(library, names, &driver) != KILN_OK)
        return FAIL(KILN_ERR_UNAVAILABLE, "the NVIDIA driver is too old: %s", kiln_last_error());
    TRY(need(driver.cuInit(0), "no usable NVIDIA GPU"));
    TRY(need(driver.cuDriverGetVersion(&version), "the NVIDIA driver has no version"));
    if (version < OLDEST_DRIVER)
        return FAIL(KILN_ERR_UNAVAILABLE,
                    "the NVIDIA driver is too old: it is for CUDA %d.%d, and Kiln needs %d.%d",
                    version / 1000, version % 1000 / 10, OLDEST_DRIVER / 1000,
                    OLDEST_DRIVER % 1000 / 10);
    loader = getpid();
    return KILN_OK;
}

static int attribute(int device, unsigned which)
{
    int value = 0;
    driver.cuDeviceGetAttribute(&value, which, device);
    return value;
}

static kiln_status start_gpu(struct gpu *gpu, int ordinal)
{
    int device = 0;
    TRY(need(driver.cuDeviceGet(&device, ordinal), "cannot reach the GPU"));
    gpu->ordinal = ordinal;
    gpu->driver_version = version;
    gpu->multiprocessors = attribute(device, NV_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    gpu->reaches_registered_memory =
        attribute(device, NV_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
    const int capability = 10 * attribute(device, NV_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                           attribute(device, NV_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    gpu->architecture = capability;
    char name[96] = "";
    driver.cuDeviceGetName(name, sizeof name - 1, device);
    snprintf(gpu->name, sizeof gpu->name, "%s (sm_%d)", name, capability);
    driver.cuDeviceTotalMem(&gpu->bytes, device);
    if (!gpu->context)
        TRY(need(driver.cuDevicePrimaryCtxRetain(&gpu->context, device), "cannot use the GPU"));

    const struct cu_pool_properties properties = {.allocation_type = NV_MEM_ALLOCATION_TYPE_PINNED,
                                                  .location_type = NV_MEM_LOCATION_TYPE_DEVICE,
                                                  .location = ordinal};
    const bool entered = gpu_enter(gpu);
    cu_result result = 0;
    if (!gpu->pool && attribute(device, NV_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED))
        result = driver.cuMemPoolCreate(&gpu->pool, (const void *)&properties);
    if (result == 0)
        result = driver.cuStreamCreate(&gpu->service, NV_STREAM_NON_BLOCKING);
    gpu_leave(entered);
    return need(result, "cannot make a memory pool and a stream on the GPU");
}

static kiln_status obtain_locked(int ordinal, const struct gpu **out)
{
    if (!loader)
        TRY(load_driver());
    int count = 0;
    TRY(need(driver.cuDeviceGetCount(&count), "no usable NVIDIA GPU"));
    if (ordinal >= count || ordinal >= MAX_GPUS)
        return FAIL(KILN_ERR_UNAVAILABLE, "no GPU %d: the NVIDIA driver shows %d", ordinal, count);
    if (!gpus[ordinal].service)
        TRY(start_gpu(&gpus[ordinal], ordinal));
    *out = &gpus[ordinal];
    return KILN_OK;
}

kiln_status gpu_obtain(int ordinal, const struct gpu **out)
{
    if (loader && loader != getpid())
        return FAIL(KILN_ERR_UNAVAILABLE,
                    "the NVIDIA driver was started before a fork, and serves no child: open the "
                    "GPU after forking, or exec");
    pthread_mutex_lock(&lock);
    const kiln_status status = obtain_locked(ordinal, out);
    pthread_mutex_unlock(&lock);
    return status;
}

bool gpu_enter(const struct gpu *gpu)
{
    cu_context current = NULL;
    driver.cuCtxGetCurrent(&current);
    return current != gpu->context && driver.cuCtxPushCurrent(gpu->context) == 0;
}

void gpu_leave(bool entered)
{
    if (entered)
        driver.cuCtxPopCurrent(&(cu_context){NULL});
}

/* With no pool, Kiln's own memory looks like another library's. An odd size keeps its end, which
 * would be a valid pointer, from being the start of a buffer that has been freed. */
cu_result gpu_allocate(const struct gpu *gpu, size_t bytes, void **out)
{
    /* The pool would map all the memory that there is before it gave up. */
    if (bytes > gpu->bytes)
        return NV_ERROR_OUT_OF_MEMORY;
    cu_address address = 0;
    const cu_result result =
        gpu->pool ? driver.cuMemAllocFromPoolAsync(&address, MAX(bytes, 1), gpu->pool, gpu->service)
                  : driver.cuMemAlloc(&address, bytes | 1);
    *out = (void *)(uintptr_t)address;
    return result ? result : driver.cuStreamSynchronize(gpu->service);
}

cu_result gpu_allocate_filled(const struct gpu *gpu, const void *data, size_t bytes, void **out)
{
    cu_result result = gpu_allocate(gpu, bytes, out);
    if (result == 0 && bytes > 0)
        result = data ? driver.cuMemcpyAsync((uintptr_t)*out, (uintptr_t)data, bytes, gpu->service)
                      : driver.cuMemsetD8Async((uintptr_t)*out, 0, bytes, gpu->service);
    return result ? result : driver.cuStreamSynchronize(gpu->service);
}

void gpu_free(const struct gpu *gpu, void *memory)
{
    if (memory && gpu->pool)
        driver.cuMemFreeAsync((uintptr_t)memory, gpu->service);
    else if (memory)
        driver.cuMemFree((uintptr_t)memory);
}

bool gpu_is_lost(const struct gpu *gpu)
{
    return driver.cuStreamSynchronize(gpu->service) != 0;
}
