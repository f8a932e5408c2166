#include "src/algorithms/span.h"

#include "src/device/device.h"
#include "src/device/library.h"

#include <inttypes.h>

#define MAX_ELEMENT_BYTES 4096

kiln_span kiln_span_of(void *data, int64_t count, kiln_type_kind kind, size_t element_bytes)
{
    return (kiln_span){data, count, element_bytes, kind, 0};
}

const char *number_name(kiln_type_kind kind, size_t bytes)
{
    static const char *const names[][9] = {
        [KILN_TYPE_SIGNED] = {[1] = "int8_t", [2] = "int16_t", [4] = "int32_t", [8] = "int64_t"},
        [KILN_TYPE_UNSIGNED] =
            {[1] = "uint8_t", [2] = "uint16_t", [4] = "uint32_t", [8] = "uint64_t"},
        [KILN_TYPE_REAL] = {[4] = "float", [8] = "double"}};
    if (kind == KILN_TYPE_BOOL && bytes == 1)
        kind = KILN_TYPE_UNSIGNED;
    return (size_t)kind < COUNT_OF(names) && bytes < COUNT_OF(*names) ? names[kind][bytes] : NULL;
}

static const char *describe(kiln_span span)
{
    const char *name = number_name(span.kind, span.element_bytes);
    return name ? name : "no number that Kiln knows";
}

static kiln_status check_shape(const struct operand *operand)
{
    const kiln_span span = operand->span;
    if (span.flags & ~KILN_SPAN_BORROWED)
        return FAIL(KILN_ERR_INVALID, "`%s` has unknown flags: make it with KILN_SPAN",
                    operand->name);
    if (span.element_bytes < 1 || span.element_bytes > MAX_ELEMENT_BYTES)
        return FAIL(KILN_ERR_INVALID, "an element of `%s` has 1 to %d bytes, not %zu",
                    operand->name, MAX_ELEMENT_BYTES, span.element_bytes);
    if (operand->role == RESULT && span.count != 1)
        return FAIL(KILN_ERR_INVALID, "`%s` is one element, not %" PRId64, operand->name,
                    span.count);
    if (span.count < 0 || (uint64_t)span.count > LIBRARY_MAX_COUNT)
        return FAIL(KILN_ERR_INVALID, "`%s` has 0 to 2^40 elements, not %" PRId64, operand->name,
                    span.count);
    if (span.count > 0 && !span.data)
        return FAIL(KILN_ERR_INVALID, "`%s` is null", operand->name);
    if (span.count > 0 && number_name(span.kind, span.element_bytes) &&
        (uintptr_t)span.data % span.element_bytes != 0)
        return FAIL(KILN_ERR_INVALID, "`%s` (%p) is not aligned for %s", operand->name, span.data,
                    describe(span));
    return KILN_OK;
}

static kiln_status check_memory(kiln_device *device, struct operand *operand)
{
    const kiln_span span = operand->span;
    size_t room = 0;
    if (span.count == 0 || span.flags & KILN_SPAN_BORROWED)
        return KILN_OK;
    operand->is_on_host = !memory_room_at(device, span.data, &room);
    if (operand->is_on_host && operand->role != RESULT)
        return FAIL(KILN_ERR_INVALID,
                    "`%s` (%p) is not device memory: it is freed, out of bounds, another device's, "
                    "or host memory that is not registered",
                    operand->name, span.data);
    if (!operand->is_on_host && span_bytes(span) > room)
        return FAIL(KILN_ERR_INVALID,
                    "out of bounds: `%s` has %" PRId64 " elements, and its memory ends after %zu",
                    operand->name, span.count, room / span.element_bytes);
    return KILN_OK;
}

static kiln_status check_apart(const struct operand *output, const struct operand *other)
{
    const uintptr_t own = (uintptr_t)output->span.data, its = (uintptr_t)other->span.data;
    const size_t own_bytes = span_bytes(output->span), its_bytes = span_bytes(other->span);
    if (own_bytes == 0 || its_bytes == 0 || (own - its >= its_bytes && its - own >= own_bytes))
        return KILN_OK;
    if (output->may_be == other && own == its && own_bytes == its_bytes)
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "`%s` overlaps `%s`%s", output->name, other->name,
                output->may_be == other ? ", and is not the same span" : "");
}

kiln_status operands_check(kiln_stream *stream, struct operand *const *operands)
{
    if (!stream)
        return FAIL(KILN_ERR_INVALID, "`stream` is null");
    TRY(device_check(stream->device));
    for (struct operand *const *one = operands; *one; one++) {
        TRY(check_shape(*one));
        TRY(check_memory(stream->device, *one));
    }
    for (struct operand *const *one = operands; *one; one++)
        for (struct operand *const *other = operands; *other && (*one)->role != INPUT; other++)
            if (other != one)
                TRY(check_apart(*one, *other));
    return KILN_OK;
}

kiln_status operand_number(const struct operand *operand, const char **type)
{
    *type = number_name(operand->span.kind, operand->span.element_bytes);
    if (!*type)
        return FAIL(KILN_ERR_INVALID, "`%s` must hold floats, doubles, or integers of 8 to 64 bits",
                    operand->name);
    return KILN_OK;
}

static bool holds(kiln_span sum, kiln_span in)
{
    if (sum.kind == KILN_TYPE_REAL)
        return sum.element_bytes == sizeof(double) || in.element_bytes < sizeof(float) ||
               (in.kind == KILN_TYPE_REAL && in.element_bytes == sizeof(float));
    if (in.kind == sum.kind)
        return sum.element_bytes >= in.element_bytes;
    return in.kind != KILN_TYPE_REAL && in.kind != KILN_TYPE_SIGNED &&
           sum.element_bytes > in.element_bytes;
}

kiln_status operand_sum_of(const struct operand *out, const struct operand *in, const char **type)
{
    TRY(operand_number(out, type));
    if (out->span.element_bytes < sizeof(int32_t))
        return FAIL(KILN_ERR_INVALID, "a sum in %s soon wraps: give `%s` 32 or 64 bits", *type,
                    out->name);
    if (!holds(out->span, in->span))
        return FAIL(KILN_ERR_INVALID, "the %s of `%s` cannot hold every %s of `%s`", *type,
                    out->name, describe(in->span), in->name);
    return KILN_OK;
}

kiln_status operand_same_count(const struct operand *operand, const struct operand *model)
{
    if (operand->span.count == model->span.count)
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "`%s` has %" PRId64 " elements, and `%s` has %" PRId64,
                operand->name, operand->span.count, model->name, model->span.count);
}

kiln_status operand_same_type(const struct operand *operand, const struct operand *model)
{
    const kiln_span own = operand->span, its = model->span;
    if (own.kind == its.kind && own.element_bytes == its.element_bytes)
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "`%s` (%s, %zu bytes) must have the type of `%s` (%s, %zu bytes)",
                operand->name, describe(own), own.element_bytes, model->name, describe(its),
                its.element_bytes);
}

kiln_status operand_int64(const struct operand *operand)
{
    const kiln_span span = operand->span;
    if (span.kind == KILN_TYPE_SIGNED && span.element_bytes == sizeof(int64_t))
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "`%s` must be int64_t, and is %s", operand->name, describe(span));
}

size_t span_word_bytes(kiln_span in, kiln_span out)
{
    const size_t bits = 8 | in.element_bytes | (uintptr_t)in.data | (uintptr_t)out.data;
    return bits & -bits;
}
