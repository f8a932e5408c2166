#include "src/device/library.h"

#include "base/common.h"
#include "base/error.h"
#include "src/device/inspect.h"

#define GRAIN 8192 /* as in kernels-src/parts.h */

/* kernels-src/local.am builds each one ahead of time, as `library_<name>`. */
#define PROGRAMS(X)                                                                                \
    X(zero, 0, "bytes set to zero")                                                                \
    X(sequence, 0, "start, start + step, ...")                                                     \
    X(reduce, GRAIN, "the sum, minimum or maximum")                                                \
    X(scan, GRAIN, "exclusive and inclusive prefix sums")                                          \
    X(compact, GRAIN, "the flagged elements, in order")                                            \
    X(histogram, 0, "counts in equal bins")                                                        \
    X(convolution, 0, "a square filter over an image")                                             \
    X(spmv, 0, "a sparse matrix times a vector")

#define DECLARE(name, block_items, help) extern const kiln_embedded library_##name;
#define DESCRIBE(name, block_items, help) {{#name, help}, &library_##name, block_items},

PROGRAMS(DECLARE)

static const struct library_program programs[] = {PROGRAMS(DESCRIBE)};

const struct named *library_program_at(size_t index)
{
    return index < COUNT_OF(programs) ? &programs[index].about : NULL;
}

kiln_status library_find(const char *name, const struct library_program **out)
{
    size_t index = 0;
    TRY(named_find(library_program_at, "library program", name, &index));
    *out = &programs[index];
    return KILN_OK;
}

struct grid_freedom library_grid_freedom(const struct library_program *program,
                                         const struct kernel_layout *kernel)
{
    struct grid_freedom freedom = {.is_free = true, .block_items = program->block_items};
    for (size_t i = 0; program->block_items > 0 && i < kernel->arguments.count; i++)
        if (strcmp(kernel->arguments.fields[i].name, "n") == 0)
            freedom.count_argument = (int)i + 1;
    return freedom;
}
