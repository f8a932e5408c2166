/* The programs that are built into Kiln. */
#ifndef KILN_DEVICE_LIBRARY_H
#define KILN_DEVICE_LIBRARY_H

#include "base/named.h"
#include "rtc/jit/routine.h"

struct library_program {
    struct named about;
    const kiln_embedded *embedded;
    int block_items; /* see struct grid_freedom */
};

kiln_status library_find(const char *name, const struct library_program **out);

struct grid_freedom library_grid_freedom(const struct library_program *program,
                                         const struct kernel_layout *kernel);

#endif
