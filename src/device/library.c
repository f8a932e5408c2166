#include "src/device/library.h"

#include "base/common.h"
#include "base/error.h"
#include "src/device/inspect.h"

/* kernels-src/local.am builds each one ahead of time, as `library_<name>`. */
#define PROGRAMS(X)                                                                                \
    X(zero, "bytes set to zero")                                                                   \
    X(sequence, "start, start + step, ...")                                                        \
    X(reduce, "the sum, minimum or maximum")                                                       \
    X(scan, "exclusive and inclusive prefix sums")                                                 \
    X(compact, "the flagged elements, in order")                                                   \
    X(histogram, "counts in equal bins")                                                           \
    X(convolution, "a square filter over an image")                                                \
    X(spmv, "a sparse matrix times a vector")

#define DECLARE(name, help) extern const kiln_embedded library_##name;
#define DESCRIBE(name, help) {{#name, help}, &library_##name},

PROGRAMS(DECLARE)

static const struct {
    struct named about;
    const kiln_embedded *embedded;
} programs[] = {PROGRAMS(DESCRIBE)};

const struct named *library_program_at(size_t index)
{
    return index < COUNT_OF(programs) ? &programs[index].about : NULL;
}

kiln_status library_find(const char *name, const kiln_embedded **out)
{
    size_t index = 0;
    TRY(named_find(library_program_at, "library program", name, &index));
    *out = programs[index].embedded;
    return KILN_OK;
}
