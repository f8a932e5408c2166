#include "src/device/extents.h"

#include "base/common.h"
#include "base/element.h"
#include "base/error.h"
#include "src/device/library.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAY_BE_NULL = 1,     /* in a kernel that only reads it, or adds to it */
    IS_WRITTEN_LAST = 2, /* so it may lie anywhere */
    MAY_BE_INPUT = 4,    /* the very same elements as the first argument */
    IS_PARTS = 8,
    HAS_END = 16,   /* it has one more element, unless it is empty */
    IS_AT_MOST = 32 /* the data says how many are written, so only its start is known */
};

/* A buffer has `least` times `count` times `parameter` elements, where null stands for 1. */
struct extent_rule {
    const char *program, *buffer; /* the first that matches holds; null is any */
    int64_t least;
    const char *count, *parameter, *cause;
    unsigned flags;
};

static const struct extent_rule rules[] = {
    {"zero", NULL, 1, "bytes", NULL, "bytes", 0},
    {"reduce", "out", 1, NULL, NULL, "the result", IS_WRITTEN_LAST},
    {"scan", "out", 1, "n", NULL, "n", MAY_BE_INPUT},
    {"compact", "out", 1, "n", NULL, "n", IS_AT_MOST},
    {"compact", "count", 1, NULL, NULL, "the result", 0},
    {"histogram", "counts", 1, NULL, "bins", "bins", 0},
    {"histogram", "outside", 3, NULL, NULL, "below, above and NaN", MAY_BE_NULL},
    {"convolution", NULL, 1, "rows", "width", "rows times width", 0},
    {"spmv", "offsets", 1, "rows", NULL, "rows and one more", HAS_END},
    {"spmv", "x", 1, "columns", NULL, "columns", 0},
    {"spmv", "y", 1, "rows", NULL, "rows", 0},
    {"spmv", NULL, 1, "entries", NULL, "entries", 0},
    {NULL, "parts", 1, "n", NULL, "the parts of n; 1024 are enough for any",
     IS_PARTS | MAY_BE_NULL},
    {NULL, NULL, 1, "n", NULL, "n", 0}};

static bool matches(const char *wanted, const char *name)
{
    return !wanted || strcmp(wanted, name) == 0;
}

static int64_t parameter_or(const struct routine *routine, const char *name, int64_t usual)
{
    const kiln_field *field = field_named(&routine->declarations->params, name);
    return field ? (int64_t)element_load(element_of_type(field->type),
                                         routine->values + field->offset)
                 : usual;
}

/* The kernel reports a parameter that is out of range, before it touches a buffer. */
static bool will_raise(const struct routine *routine)
{
    return (uint64_t)parameter_or(routine, "radius", 0) > LIBRARY_MAX_RADIUS ||
           (uint64_t)parameter_or(routine, "bins", 0) > LIBRARY_MAX_BINS;
}

void extents_find(const char *program, const struct routine *routine, struct extents *out)
{
    const kiln_field_list *arguments = &routine->kernel->arguments;
    const size_t most = will_raise(routine) ? 0 : MIN(arguments->count, EXTENTS_MAX_BUFFERS);
    for (out->count = 0; out->count < most; out->count++) {
        const kiln_field *buffer = &arguments->fields[out->count];
        const struct extent_rule *rule = rules;
        if (buffer->role >= KILN_ROLE_VAL)
            return;
        while (!matches(rule->program, program) || !matches(rule->buffer, buffer->name))
            rule++;
        out->items[out->count] =
            (struct buffer_extent){rule, buffer, field_named(arguments, rule->count),
                                   parameter_or(routine, rule->parameter, rule->least)};
    }
}

int64_t extents_count_parts(int64_t n)
{
    const int64_t grains = howmany(n, LIBRARY_GRAIN);
    return n > 0 ? howmany(grains, howmany(grains, LIBRARY_MAX_PARTS)) : 0;
}

struct range {
    uintptr_t start;
    size_t bytes;
    int64_t elements;
};

/* False for a count that is out of range, which the kernel reports too. */
static bool find_range(const struct buffer_extent *extent, const unsigned char *packed,
                       struct range *out)
{
    const unsigned flags = extent->rule->flags;
    int64_t count = 1;
    memcpy(&out->start, packed + extent->buffer->offset, sizeof out->start);
    if (extent->count)
        memcpy(&count, packed + extent->count->offset, sizeof count);
    if ((uint64_t)count > LIBRARY_MAX_COUNT || (uint64_t)extent->factor > LIBRARY_MAX_COUNT)
        return false;
    if (__builtin_mul_overflow(count, extent->factor, &out->elements))
        out->elements = INT64_MAX;
    if (flags & IS_AT_MOST ||
        (flags & MAY_BE_NULL && !out->start && extent->buffer->role != KILN_ROLE_OUT))
        out->elements = 0;
    else if (flags & IS_PARTS)
        out->elements = extents_count_parts(count);
    else if (flags & HAS_END)
        out->elements += count > 0;
    if (__builtin_mul_overflow(out->elements, extent->buffer->type->bytes, &out->bytes))
        out->bytes = SIZE_MAX;
    return true;
}

/* Whether writing the `i`th would spoil the `k`th. */
static bool spoils(const struct extents *extents, const struct range *ranges, size_t i, size_t k)
{
    const struct buffer_extent *output = &extents->items[i];
    const struct range a = ranges[i], b = ranges[k];
    const unsigned flags = output->rule->flags;
    if (i == k || output->buffer->role == KILN_ROLE_IN || flags & IS_WRITTEN_LAST || b.bytes == 0 ||
        (flags & MAY_BE_INPUT && k == 0 && a.start == b.start && a.bytes == b.bytes))
        return false;
    if (flags & IS_AT_MOST)
        return k == 0 && a.start == b.start;
    return a.bytes > 0 && (a.start - b.start < b.bytes || b.start - a.start < a.bytes);
}

kiln_status extents_check(const struct extents *extents, const char *kernel,
                          const unsigned char *packed, const size_t *rooms)
{
    struct range ranges[EXTENTS_MAX_BUFFERS];
    for (size_t i = 0; i < extents->count; i++)
        if (!find_range(&extents->items[i], packed, &ranges[i]))
            return KILN_OK;
    for (size_t i = 0; i < extents->count; i++) {
        const struct buffer_extent *extent = &extents->items[i];
        if (ranges[i].bytes <= rooms[i])
            continue;
        const size_t has = rooms[i] / extent->buffer->type->bytes;
        return FAIL(KILN_ERR_INVALID, "`%s` has %zu element%s, and %s needs %" PRId64 ", for %s",
                    extent->buffer->name, has, has == 1 ? "" : "s", kernel, ranges[i].elements,
                    extent->rule->cause);
    }
    for (size_t i = 0; i < extents->count; i++)
        for (size_t k = 0; k < extents->count; k++)
            if (spoils(extents, ranges, i, k))
                return FAIL(KILN_ERR_INVALID, "kernel `%s`: its output `%s` overlaps `%s`", kernel,
                            extents->items[i].buffer->name, extents->items[k].buffer->name);
    return KILN_OK;
}
