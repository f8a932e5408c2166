#include "src/device/library.h"

#include "base/common.h"
#include "base/error.h"
#include "src/device/inspect.h"

/* kernels-src/local.am builds each one ahead of time, as `library_<name>`. */
#define PROGRAMS(X)                                                                                \
    X(zero, 0, NULL, "bytes set to zero")                                                          \
    X(sequence, 0, NULL, "start, start + step, ...")                                               \
    X(reduce, LIBRARY_GRAIN, "ACCUMULATOR", "the sum, minimum or maximum")                         \
    X(scan, LIBRARY_GRAIN, "ACCUMULATOR", "exclusive and inclusive prefix sums")                   \
    X(compact, LIBRARY_GRAIN, NULL, "the flagged elements, in order")                              \
    X(histogram, 0, NULL, "counts in equal bins")                                                  \
    X(convolution, 0, "ACCUMULATOR", "a square filter over an image")                              \
    X(spmv, 0, "RESULT", "a sparse matrix times a vector")

#define DECLARE(name, ...) extern const kiln_embedded library_##name;
#define DESCRIBE(name, block_items, sum_define, help)                                              \
    {{#name, help}, &library_##name, block_items, sum_define},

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

const struct library_program *library_recognise(const kiln_embedded *embedded)
{
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (strcmp(programs[i].embedded->source, embedded->source) == 0)
            return &programs[i];
    return NULL;
}

static bool has_define(const struct string_list *defines, const char *name)
{
    for (size_t i = 0; i < defines->count; i++)
        if (assigned_value(defines->items[i], name))
            return true;
    return false;
}

/* A wider type by default would overrun the buffers of those who count on ELEMENT. */
kiln_status library_check_sums(const struct library_program *program, const struct module *module,
                               const char *kernel)
{
    const char *define = program->sum_define;
    if (!define || has_define(&module->source.options.defines, define) ||
        starts_with(kernel, "min") || starts_with(kernel, "max"))
        return KILN_OK;
    const kiln_signature *layout = NULL;
    TRY(declarations_find_kernel(&module->declarations.all, kernel, module->source.name, &layout));
    for (size_t i = 0; i < layout->arguments.count; i++) {
        const kiln_field *field = &layout->arguments.fields[i];
        if (field->role == KILN_ROLE_OUT && field->type->bytes < sizeof(int32_t))
            return FAIL(
                KILN_ERR_INVALID,
                "kernel `%s`: sums of %d-bit integers soon wrap, so choose the type of `%s`: "
                "define %s as int64_t, say, or as ELEMENT to let them wrap",
                kernel, 8 * (int)field->type->bytes, field->name, define);
    }
    return KILN_OK;
}

struct grid_freedom library_grid_freedom(const struct library_program *program,
                                         const kiln_signature *kernel)
{
    struct grid_freedom freedom = {.is_free = true, .block_items = program->block_items};
    const kiln_field *count = field_named(&kernel->arguments, "n");
    if (count && program->block_items > 0)
        freedom.count_argument = (int)(count - kernel->arguments.fields) + 1;
    return freedom;
}
