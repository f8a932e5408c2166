/* What a GPU build and the library agree on. Not for users.
 *
 * An entry point takes a struct kiln_gpu_launch_, the parameters' address, the constant memory's,
 * and then the kernel's own arguments. */
#ifndef KILN_DETAIL_GPU_ABI_H
#define KILN_DETAIL_GPU_ABI_H

#include <stdint.h>

/* The dynamic shared memory of every launch: a 64-bit value for each warp of a block collective.
 * Static memory would count against the kernel's own 48 KiB. */
#define KILN_GPU_SCRATCH_BYTES_ 256

/* The first error of a run of launches. It is in host memory. */
struct kiln_gpu_report_ {
    uint64_t serial; /* of the launch that raised it */
    int64_t kernel, block, values[4];
    char failure[256]; /* such as an assert's; empty after kiln_raise() */
};

struct kiln_gpu_launch_ {
    uint64_t step; /* as in struct kiln_block_ */
    /* Whoever finds *gate below `first_serial` as it raises it to `serial` writes the report. The
     * gate is in device memory, so the other threads do not cross the bus. */
    uint64_t serial, first_serial, *gate;
    struct kiln_gpu_report_ *report;
    int32_t kernel, index;
    void *variables; /* of a CUDA program */
};

#endif
