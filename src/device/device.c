/* Opening, changing and closing a device. */
#include "src/device/device.h"

#include "base/common.h"
#include "base/cpus.h"
#include "base/trace.h"
#include "src/device/inspect.h"

#include <stdlib.h>
#include <string.h>

static const struct backend *const backends[] = {&cpu_backend, &host_backend, &cuda_backend};

const struct named *backend_at(size_t index)
{
    return index < sizeof backends / sizeof(void *) ? &backends[index]->about : NULL;
}

static kiln_status find_backend(const char *name, const struct backend **out, int *ordinal)
{
    const char *inherited = name ? NULL : secure_getenv("KILN_DEVICE");
    if (!name)
        name = inherited && *inherited ? inherited : backends[0]->about.name;
    if (starts_with(name, "cuda:")) {
        const size_t digits = strspn(name + 5, "0123456789");
        if (digits == 0 || digits > 6 || name[5 + digits] != '\0')
            return FAIL(KILN_ERR_NOT_FOUND, "device \"%s\": write cuda:N, where N counts from 0",
                        name);
        *ordinal = (int)strtol(name + 5, NULL, 10);
        name = cuda_backend.about.name;
    }
    size_t index = 0;
    TRY(named_find(backend_at, inherited ? "device (KILN_DEVICE)" : "device", name, &index));
    *out = backends[index];
    return KILN_OK;
}

static kiln_status turn_to_checking(const struct backend **backend)
{
    if (*backend == &cuda_backend)
        return FAIL(KILN_ERR_UNAVAILABLE,
                    "check=on has no checks that run on a GPU: use it with the `cpu` device, or "
                    "run `cuda` under NVIDIA's compute-sanitizer");
    *backend = *backend == &cpu_backend ? &checked_cpu_backend : &checked_host_backend;
    return KILN_OK;
}

/* A checked launch keeps its tier, and an ahead-of-time build has no hooks. */
static int mode_for_checking(const struct rtc *rtc, int asked)
{
    return asked == RTC_TCC || !rtc->cc.compiler.path ? RTC_TCC : RTC_NATIVE;
}

/* Puts a settable option into force. */
static void apply(kiln_device *device, enum option_id id, int64_t number)
{
    if (id == OPTION_RTC)
        device->rtc.mode =
            device->rtc.target.checked ? mode_for_checking(&device->rtc, (int)number) : (int)number;
    else if (id == OPTION_BAKE)
        device->rtc.bake = number != 0;
    else if (id == OPTION_MEMORY_CACHE_SIZE)
        memory_cache_set_limit(&device->rtc.cache, (size_t)number);
    else if (id == OPTION_CACHE_MISS)
        device->rtc.store.miss_is_error = number != 0;
    else if (id == OPTION_MEMORY_LIMIT)
        device->engine->memory_limit = number;
    else if (id == OPTION_TIMEOUT)
        device->engine->timeout = number;
    else if (id == OPTION_LOG)
        device->log.level = (int)number;
}

static kiln_status start(kiln_device *device, int ordinal, struct target target)
{
    const struct option_value *values = device->options.values;
    cpus_find(&device->cpus);
    TRY(rtc_init(&device->rtc, &device->options, target, &device->log, &device->cpus));
    /* The back end may have something to say. */
    apply(device, OPTION_LOG, values[OPTION_LOG].number);
    if (strcmp(values[OPTION_TRACE].text, "off") != 0)
        TRY(trace_open(values[OPTION_TRACE].text, &device->log, &device->log.trace));
    const struct opening opening = {&device->options, &device->log, &device->rtc, &device->cpus,
                                    ordinal};
    TRY(device->backend->open(&opening, &device->engine));
    if (device->log.trace)
        device->backend =
            tracing_wrap(&device->tracing, device->backend, device->engine, device->log.trace);
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        apply(device, id, values[id].number);
    return KILN_OK;
}

/* `target` is null for the back end's own. */
static kiln_status open_device(const char *name, const char *const *options,
                               const struct target *target, kiln_device **out)
{
    const struct backend *backend = NULL;
    int ordinal = 0;
    TRY(find_backend(name, &backend, &ordinal));
    struct options resolved;
    TRY(options_resolve(&resolved, options));
    struct target own = {0};
    kiln_status status =
        resolved.values[OPTION_CHECK].number ? turn_to_checking(&backend) : KILN_OK;
    if (status == KILN_OK && backend->find_target)
        status = backend->find_target(ordinal, &own);
    kiln_device *device = status == KILN_OK ? malloc(sizeof *device) : NULL;
    if (!device) {
        options_free(&resolved);
        return status == KILN_OK ? FAIL_NO_MEMORY() : status;
    }
    *device = (kiln_device){.owners = 1,
                            .forks = device_fork_depth(),
                            .backend = backend,
                            .options = resolved,
                            .regions = {.lock = PTHREAD_MUTEX_INITIALIZER},
                            .scratches = {.lock = PTHREAD_MUTEX_INITIALIZER},
                            .fills = {.backend = backend, .lock = PTHREAD_MUTEX_INITIALIZER}};
    status = start(device, ordinal, target ? *target : own);
    device->fills.engine = device->engine;
    if (status == KILN_OK)
        *out = device;
    else
        device_release(device);
    return status;
}

kiln_status kiln_device_open(const char *name, const char *const *options, kiln_device **out)
{
    REQUIRE(out);
    *out = NULL;
    return open_device(name, options, NULL, out);
}

kiln_status device_open_to_build_for_gpu(const char *architecture, const char *const *options,
                                         kiln_device **out)
{
    const char *digits = starts_with(architecture, "sm_") ? architecture + strlen("sm_") : "";
    const size_t length = strspn(digits, "0123456789");
    if (length == 0 || length > 4 || digits[length] != '\0')
        return FAIL(KILN_ERR_INVALID, "\"%s\" is no GPU's architecture: write one as sm_90",
                    architecture);
    const struct target target = {.processor = PROCESSOR_GPU,
                                  .architecture = (int)strtol(digits, NULL, 10)};
    return device_open_to_build_for(target, options, out);
}

struct target device_target(const kiln_device *device)
{
    return device->rtc.target;
}

kiln_status device_open_to_build_for(struct target target, const char *const *options,
                                     kiln_device **out)
{
    return open_device("cpu", options, &target, out);
}

kiln_status kiln_device_set(kiln_device *device, const char *option)
{
    REQUIRE_DEVICE(device);
    REQUIRE(option);
    enum option_id id = OPTION_COUNT;
    struct option_value value;
    TRY(option_parse(option, &id, &value));
    free(value.text);
    if (!option_specs[id].settable)
        return FAIL(KILN_ERR_INVALID, "option %s can only be given to kiln_device_open",
                    option_specs[id].key);
    apply(device, id, value.number);
    return KILN_OK;
}

kiln_status kiln_device_sync(kiln_device *device)
{
    REQUIRE_DEVICE(device);
    return device->backend->sync(device->engine, true);
}

void kiln_device_close(kiln_device *device)
{
    if (!device || device_is_inherited(device) || atomic_exchange(&device->closed, true))
        return;
    scratch_drop_all(device);
    fills_forget(&device->fills, 0, SIZE_MAX);
    /* Builds go on until the queued work has run, since that may still gain from them. */
    device->backend->close(device->engine);
    stock_clear(device);
    rtc_close(&device->rtc);
    memory_release_all(device);
    trace_flush(device->log.trace);
    device_release(device);
}
