/* A unit is the one text that a compiler is given: in this order,
 *   - the macros that select a kernel and bake its parameters (see <kiln/detail/declare.h>),
 *   - the dialect's headers: abi.h, each.h, declare.h, cpu_ops.h, for a native build also
 *     unfused.h and cpu_libc.h, for a checked one the check_*.h, for a GPU the gpu_*.h, and
 *     kernel.h,
 *   - the program's defines and its snapshot, with #line directives,
 *   - for a GPU, assertions that it declares what the host expects.
 * The only #include lines left in it name system headers. */
#ifndef KILN_RTC_UNIT_H
#define KILN_RTC_UNIT_H

#include "base/log.h"
#include "cache/entry.h"
#include "rtc/compilers/nvrtc/nvrtc.h"
#include "rtc/jit/layout.h"

/* What a GPU's code is built for, besides its source and values. */
struct gpu_target {
    const struct nvrtc *nvrtc; /* null in a unit for the CPU */
    int32_t threads, min_blocks;
    const struct field_list *params, *arguments; /* what the build must declare */
};

/* What to build. It borrows all that it points to. */
struct unit {
    const struct source *source;
    const char *kernel;              /* the one that needs code; "" for declarations alone */
    const struct field_list *params; /* with `values`, what to bake; null to bake nothing */
    const void *values;
    struct gpu_target gpu;
    struct entry_id id; /* these two are set by store_identify() */
    bool storable;
};

enum unit_target {
    UNIT_FOR_TCC,
    UNIT_FOR_NATIVE,
    UNIT_FOR_NATIVE_UNFUSED, /* see <kiln/detail/unfused.h> */
    UNIT_FOR_GPU,
    UNIT_FOR_READERS /* with an #include in place of the dialect's headers */
};

kiln_status unit_write(const struct unit *unit, enum unit_target target, struct text *out);

/* Adds work on the unit that ends now to a trace, if there is one. `track` may be 0. */
void unit_trace(const struct unit *unit, const struct log *log, const char *work, int64_t start,
                int track);

/* Mixes the text of the dialect into a key. */
void unit_add_dialect(struct key *key, bool for_gpu);

#endif
