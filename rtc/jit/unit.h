/* A unit is the one text that a compiler is given. For libtcc it is the front end's alone. For the
 * others the dialect's headers come first: <kiln/kernel.h> with its parts, and for a GPU the
 * gpu_*.h. The only #include lines in it name system headers. */
#ifndef KILN_RTC_JIT_UNIT_H
#define KILN_RTC_JIT_UNIT_H

#include "base/log.h"
#include "cache/entry.h"
#include "rtc/compilers/compiler.h"
#include "rtc/jit/source.h"

/* What a GPU's code is built for, besides its source and values. Zeroed in a unit for a CPU. */
struct gpu_build {
    int32_t architecture, min_blocks;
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
    const kiln_declarations *declarations;
    const char *kernel;
    const kiln_field_list *params; /* with `values`, what to bake; null to bake nothing */
    const void *values;
    block_shape shape;
    struct gpu_build gpu;
    struct lang_remarks remarks;
    struct job *reading; /* see struct lang_build */
    struct entry_id id;  /* these three are set by store_identify() */
    struct key installed;
    bool storable;
};

/* Adds what else than its values' bytes tells it from the same kernel's other units. */
void unit_add_baked_names(const kiln_declarations *declarations, const void *values,
                          struct key *key);

/* The caller frees `out`, also on failure. */
kiln_status unit_write(const struct unit *unit, enum dialect dialect, struct lang_output *out);

/* The same for people, with #include lines in place of the dialect's headers. */
kiln_status unit_write_for_readers(const struct unit *unit, struct text *out);

/* Asks for `text`, from unit_write(), to be compiled with the unit's options. */
struct compile_request unit_request(const struct unit *unit, const struct lang_output *text);

/* Adds work on the unit that ends now to a trace, if there is one. `track` may be 0. */
void unit_trace(const struct unit *unit, const struct log *log, const char *work, int64_t start,
                int track);

#endif
