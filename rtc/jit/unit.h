/* A unit is the one text that a compiler is given: in this order,
 *   - the macros that select a kernel and bake its parameters (see <kiln/detail/declare.h>),
 *   - the dialect's headers: abi.h, each.h, declare.h, cpu_ops.h, for a native build also
 *     unfused.h and cpu_libc.h, for a checked one the check_*.h, for a GPU the gpu_*.h, and
 *     kernel.h,
 *   - the program's defines and its snapshot, with #line directives,
 *   - for a GPU, assertions that it declares what the host expects.
 * The only #include lines left in it name system headers. */
#ifndef KILN_RTC_JIT_UNIT_H
#define KILN_RTC_JIT_UNIT_H

#include "base/log.h"
#include "cache/entry.h"
#include "rtc/compilers/compiler.h"
#include "rtc/jit/layout.h"
#include "rtc/jit/source.h"

/* What a GPU's code is built for, besides its source and values. Zeroed in a unit for a CPU. */
struct gpu_build {
    int32_t architecture, threads, min_blocks;
    const struct field_list *params, *arguments; /* what the build must declare */
};

/* A compiler of native builds, with the hashes that stand for it in the disk cache. */
struct toolchain {
    const struct compiler *compiler;
    struct key identity;
    struct key recipe; /* of the dialect's text and Kiln's own flags */
};

kiln_status toolchain_init(struct toolchain *toolchain, const struct compiler *compiler);

/* What to build. It borrows all that it points to. */
struct unit {
    const struct toolchain *toolchain;
    const struct source *source;
    const char *kernel;              /* the one that needs code; "" for declarations alone */
    const struct field_list *params; /* with `values`, what to bake; null to bake nothing */
    const void *values;
    struct gpu_build gpu;
    struct entry_id id; /* these two are set by store_identify() */
    bool storable;
};

kiln_status unit_write(const struct unit *unit, enum dialect dialect, struct text *out);

/* The same for people, with an #include in place of the dialect's headers. */
kiln_status unit_write_for_readers(const struct unit *unit, struct text *out);

/* Asks for `text`, from unit_write(), to be compiled with the unit's options. */
struct compile_request unit_request(const struct unit *unit, const struct text *text);

/* Adds work on the unit that ends now to a trace, if there is one. `track` may be 0. */
void unit_trace(const struct unit *unit, const struct log *log, const char *work, int64_t start,
                int track);

#endif
