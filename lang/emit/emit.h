/* From a normalised tree to the text that a compiler gets. */
#ifndef KILN_LANG_EMIT_EMIT_H
#define KILN_LANG_EMIT_EMIT_H

#include "base/string_list.h"
#include "lang/lower/normalise.h"
#include "lang/read/preprocessor.h"

struct emission {
    struct job *job;
    struct program *program;
    struct reach *reach;
    struct kernel *const *kernels; /* those that need code */
    size_t kernel_count;
    enum tier tier;
    int64_t array_bytes; /* from normalise() */
    struct text *out;
};

/* C for gcc or clang, or CUDA C++, to follow <kiln/kernel.h> and <kiln/detail/meanings.h>. It
 * defines kiln_entry_NAME for each kernel. */
void emit_typed(const struct emission *emission);

/* The same from the source as it was written, of which `program` is the outline. `values` are the
 * parameters' bytes, or null to bake nothing. */
void emit_as_written(const struct emission *emission, struct reading reading,
                     const unsigned char *values);

/* C for libtcc that stands alone, and defines kiln_entry_point_ for its one kernel. It calls each
 * function that it adds to `imports` by that name with c_ in front. */
void emit_flat(const struct emission *emission, struct string_list *imports);

#endif
