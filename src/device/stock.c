#include "src/device/stock.h"

#include "src/device/device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct stocked {
    struct stocked *next;
    struct blueprint blueprint;
    kiln_kernel *kernel;
};

void blueprint_type(struct blueprint *blueprint, const char *name, const char *type,
                    const char *usual)
{
    if (strcmp(type, usual) == 0)
        return;
    blueprint->defines[blueprint->define_count].name = name;
    blueprint->defines[blueprint->define_count++].type = type;
}

void blueprint_number(struct blueprint *blueprint, const char *name, int64_t number)
{
    blueprint->defines[blueprint->define_count].name = name;
    blueprint->defines[blueprint->define_count++].number = number;
}

static kiln_status make(kiln_device *device, const struct blueprint *blueprint, kiln_kernel **out)
{
    char texts[BLUEPRINT_DEFINES][64];
    const char *options[BLUEPRINT_DEFINES + 1] = {NULL};
    for (size_t i = 0; i < blueprint->define_count; i++) {
        const char *name = blueprint->defines[i].name, *type = blueprint->defines[i].type;
        if (type)
            snprintf(texts[i], sizeof *texts, "define=%s=%s", name, type);
        else
            snprintf(texts[i], sizeof *texts, "define=%s=%" PRId64, name,
                     blueprint->defines[i].number);
        options[i] = texts[i];
    }
    kiln_program *program = NULL;
    TRY(kiln_program_from_embedded(device, blueprint->program, options, &program));
    const kiln_status status = kiln_specialize(program, blueprint->kernel, NULL, 0, out);
    kiln_program_destroy(program);
    if (status == KILN_ERR_UNAVAILABLE && device->rtc.mode == RTC_OFF)
        return FAIL(status, "rtc=off has no code for these types: make the call once with "
                            "rtc=native and the same disk cache");
    return status;
}

/* Threads that miss at once each add the kernel, and share its compile. */
kiln_status stock_kernel(kiln_device *device, const struct blueprint *blueprint, kiln_kernel **out)
{
    struct stock *stock = &device->stock;
    for (const struct stocked *known = stock->kernels; known; known = known->next)
        if (memcmp(&known->blueprint, blueprint, sizeof *blueprint) == 0) {
            *out = known->kernel;
            return KILN_OK;
        }
    TRY(make(device, blueprint, out));
    struct stocked *added = malloc(sizeof *added);
    if (!added) {
        kiln_kernel_destroy(*out);
        return FAIL_NO_MEMORY();
    }
    *added = (struct stocked){stock->kernels, *blueprint, *out};
    while (!atomic_compare_exchange_weak(&stock->kernels, &added->next, added))
        continue;
    return KILN_OK;
}

void stock_clear(kiln_device *device)
{
    struct stocked *next = atomic_exchange(&device->stock.kernels, NULL);
    for (struct stocked *known = next; known; known = next) {
        next = known->next;
        kiln_kernel_destroy(known->kernel);
        free(known);
    }
}
