/* What an open device is. */
#include "base/cpu_features.h"
#include "src/device/device.h"
#include "src/device/inspect.h"

const char *device_name(const kiln_device *device)
{
    return device->backend->about.name;
}

const struct options *device_options(const kiln_device *device)
{
    return &device->options;
}

kiln_status device_compiler(kiln_device *device, const char **path)
{
    const struct compiler *compiler = device->rtc.toolchain.compiler;
    *path = compiler->path;
    return outcome_report(&compiler->absence);
}

struct key device_compiler_identity(const kiln_device *device)
{
    return device->rtc.toolchain.identity;
}

const char *device_hardware(const kiln_device *device)
{
    return device->engine->hardware;
}

kiln_status device_describe(const kiln_device *device, struct text *out)
{
    if (device_hardware(device))
        text_add(out, device_hardware(device));
    else if (device->rtc.target.processor == PROCESSOR_GPU)
        text_format(out, "(sm_%d)", device->rtc.target.architecture);
    else
        TRY(cpu_features_add_model(out));
    return text_check(out);
}
