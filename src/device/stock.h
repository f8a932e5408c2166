/* The kernels of Kiln's own calls, which a device makes when they are first needed, and keeps. */
#ifndef KILN_DEVICE_STOCK_H
#define KILN_DEVICE_STOCK_H

#include <kiln.h>

#define BLUEPRINT_DEFINES 5

/* A kernel of a built-in program. Its strings are static, and are compared by their addresses. */
struct blueprint {
    const kiln_embedded *program;
    const char *kernel;
    struct {
        const char *name, *type; /* with no type, the number is meant */
        int64_t number;
    } defines[BLUEPRINT_DEFINES];
    size_t define_count;
};

/* Adds a define, unless the program has that type anyway: only then does its built-in code serve.
 */
void blueprint_type(struct blueprint *blueprint, const char *name, const char *type,
                    const char *usual);
void blueprint_number(struct blueprint *blueprint, const char *name, int64_t number);

struct stock {
    _Atomic(struct stocked *) kernels;
};

/* The kernel lasts until the device is closed. */
kiln_status stock_kernel(kiln_device *device, const struct blueprint *blueprint, kiln_kernel **out);

void stock_clear(kiln_device *device);

#endif
