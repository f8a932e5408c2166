/* The programs that are built into Kiln. */
#ifndef KILN_DEVICE_LIBRARY_H
#define KILN_DEVICE_LIBRARY_H

#include "base/named.h"
#include "rtc/jit/routine.h"

/* As in kernels-src. */
#define LIBRARY_GRAIN 8192
#define LIBRARY_MAX_PARTS 1024
#define LIBRARY_MAX_COUNT (UINT64_C(1) << 40)
#define LIBRARY_MAX_BINS (1 << 30)
#define LIBRARY_MAX_RADIUS 15

struct library_program {
    struct named about;
    const kiln_embedded *embedded;
    int block_items;        /* see struct grid_freedom */
    const char *sum_define; /* the define for the type of its sums, or null if it has none */
};

kiln_status library_find(const char *name, const struct library_program **out);

/* The program that this was made from, as by `kiln embed kiln:NAME`; else null. */
const struct library_program *library_recognise(const kiln_embedded *embedded);

/* Refuses a kernel that would add up narrow integers in their own type, unless that was chosen. */
kiln_status library_check_sums(const struct library_program *program, const struct module *module,
                               const char *kernel);

struct grid_freedom library_grid_freedom(const struct library_program *program,
                                         const kiln_signature *kernel);

#endif
