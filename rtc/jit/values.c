#include "rtc/jit/values.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The messages here finish a sentence that the callers begin with the field's name. */

static kiln_status refuse_kind(const char *wanted, kiln_arg value)
{
    static const char *const kinds[] = {
        [KILN_ARG_INT] = "an integer",
        [KILN_ARG_UINT] = "an integer",
        [KILN_ARG_FLOAT] = "a float",
        [KILN_ARG_POINTER] = "a pointer",
        [KILN_ARG_BYTES] = "bytes (a struct or a table)",
        [KILN_ARG_BUFFER] = "a pointer",
    };
    if (value.kind < KILN_ARG_INT || value.kind > KILN_ARG_BUFFER)
        return FAIL(KILN_ERR_INVALID, "takes %s, not a kiln_arg of unknown kind %" PRIu32, wanted,
                    value.kind);
    return FAIL(KILN_ERR_INVALID, "takes %s, not %s", wanted, kinds[value.kind]);
}

static kiln_status store_integer(const kiln_field *field, kiln_arg value, void *out)
{
    if (value.kind != KILN_ARG_INT && value.kind != KILN_ARG_UINT)
        return refuse_kind("an integer", value);
    const bool is_signed = field->type->kind == KILN_TYPE_SIGNED;
    uint64_t most = UINT64_MAX >> (64 - 8 * field->type->bytes + is_signed);
    int64_t least = is_signed ? -(int64_t)most - 1 : 0;
    if (field->type->kind == KILN_TYPE_BOOL)
        most = 1;
    if (field->role == KILN_ROLE_SIZE) {
        least = 1;
        most = (uint64_t)field->limit;
    }
    const bool negative = value.kind == KILN_ARG_INT && (int64_t)value.bits < 0;
    if (negative ? (int64_t)value.bits < least : value.bits > most || (least > 0 && !value.bits))
        return FAIL(KILN_ERR_INVALID,
                    "is %s%" PRIu64 ", out of its range of %" PRId64 " to %" PRIu64,
                    negative ? "-" : "", negative ? -value.bits : value.bits, least, most);
    const size_t skipped =
        __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 8 - (size_t)field->type->bytes : 0;
    memcpy(out, (const char *)&value.bits + skipped, (size_t)field->type->bytes);
    return KILN_OK;
}

/* Out of line, so that no conversion moves across the change of floating-point mode. */
__attribute__((noinline)) static kiln_status convert_real(size_t size, kiln_arg value, void *out)
{
    double wide = 0;
    memcpy(&wide, &value.bits, sizeof wide);
    float narrow = 0; /* an integer goes straight to it: by way of a double it would round twice */
    if (value.kind == KILN_ARG_FLOAT) {
        narrow = (float)wide;
    } else {
        wide = value.kind == KILN_ARG_INT ? (double)(int64_t)value.bits : (double)value.bits;
        narrow = value.kind == KILN_ARG_INT ? (float)(int64_t)value.bits : (float)value.bits;
    }
    if (size == sizeof(float) && isinf(narrow) && !isinf(wide))
        return FAIL(KILN_ERR_INVALID, "is %g, out of the range of a float", wide);
    memcpy(out, size == sizeof(float) ? (const void *)&narrow : (const void *)&wide, (size_t)size);
    return KILN_OK;
}

static kiln_status store_real(const kiln_field *field, kiln_arg value, void *out)
{
    if (value.kind < KILN_ARG_INT || value.kind > KILN_ARG_FLOAT)
        return refuse_kind("a number", value);
    if (value.kind == KILN_ARG_FLOAT && field->type->bytes == sizeof(double)) {
        memcpy(out, &value.bits, sizeof(double));
        return KILN_OK;
    }
    femode_t mode;
    float_mode_enter(&mode);
    const kiln_status status = convert_real(field->type->bytes, value, out);
    float_mode_leave(&mode);
    return status;
}

static kiln_status store_bytes(const kiln_field *field, kiln_arg value, void *out)
{
    const bool table = field->role == KILN_ROLE_TABLE;
    const uint64_t size = (uint64_t)field->type->bytes;
    if (value.kind != KILN_ARG_BYTES)
        return refuse_kind(table ? "a table (kiln_param_table)" : "a struct's bytes", value);
    if (!table && value.bytes != size)
        return FAIL(KILN_ERR_INVALID, "takes %" PRIu64 " bytes, not %" PRIu64, size, value.bytes);
    if (table && value.bytes % size != 0)
        return FAIL(KILN_ERR_INVALID,
                    "has elements of %" PRIu64 " bytes, so it cannot take %" PRIu64, size,
                    value.bytes);
    if (table && value.bytes / size > (uint64_t)field->limit)
        return FAIL(KILN_ERR_INVALID, "has a capacity of %" PRId64 " elements, not %" PRIu64,
                    field->limit, value.bytes / size);
    if (value.bytes > 0 && value.bits == 0)
        return FAIL(KILN_ERR_INVALID, "was given a null pointer for its bytes");
    if (value.bytes > 0)
        memcpy(out, (const void *)(uintptr_t)value.bits, value.bytes);
    return KILN_OK;
}

static kiln_status store_pointer(kiln_arg value, void *out)
{
    if (value.kind != KILN_ARG_POINTER && value.kind != KILN_ARG_BUFFER)
        return refuse_kind("a pointer", value);
    const uintptr_t address = (uintptr_t)value.bits;
    memcpy(out, &address, sizeof address);
    return KILN_OK;
}

static kiln_status store(const kiln_field *field, kiln_arg value, void *owner)
{
    void *out = (char *)owner + field->offset;
    if (field->role < KILN_ROLE_VAL)
        return store_pointer(value, out);
    if (field->role == KILN_ROLE_TABLE || field->type->kind == KILN_TYPE_STRUCT ||
        field->type->kind > KILN_TYPE_REAL)
        return store_bytes(field, value, out);
    return field->type->kind == KILN_TYPE_REAL ? store_real(field, value, out)
                                               : store_integer(field, value, out);
}

static void list_names(const kiln_field_list *list, struct text *names)
{
    for (size_t i = 0; i < list->count; i++)
        text_add_item(names, list->fields[i].name);
    if (list->count == 0)
        text_add(names, "none");
}

static kiln_status refuse_count(const kiln_signature *kernel, size_t baked, size_t count)
{
    const kiln_field_list *list = &kernel->arguments;
    struct text names = {0};
    list_names(list, &names);
    error_describe("kernel `%s` takes %zu argument%s (%s)%s, not %zu", kernel->name, list->count,
                   list->count == 1 ? "" : "s", text_string(&names),
                   baked > 0 ? ", or those that are not baked" : "", count);
    text_free(&names);
    return KILN_ERR_INVALID;
}

/* A struct's padding does not count, unless it has bit-fields. */
static bool are_equal(const kiln_type *type, const unsigned char *a, const unsigned char *b)
{
    if (memcmp(a, b, type->bytes) == 0)
        return true;
    bool are = type->kind == KILN_TYPE_STRUCT || type->kind == KILN_TYPE_ARRAY;
    for (size_t i = 0; are && type->element && i < type->length; i++)
        are = are_equal(type->element, a + i * type->element->bytes, b + i * type->element->bytes);
    for (size_t i = 0; are && i < type->members.count; i++) {
        const kiln_field *member = &type->members.fields[i];
        are = member->bits == 0 && are_equal(member->type, a + member->offset, b + member->offset);
    }
    return are;
}

static kiln_status store_again(const kiln_field *field, kiln_arg value, const unsigned char *baked,
                               unsigned char *out)
{
    TRY(store(field, value, out));
    if (!are_equal(field->type, out + field->offset, baked + field->offset))
        return FAIL(KILN_ERR_INVALID, "was baked with another value");
    return KILN_OK;
}

kiln_status values_pack_arguments(const kiln_signature *kernel, struct baked_arguments baked,
                                  const kiln_arg *args, size_t count, void *out)
{
    const kiln_field_list *list = &kernel->arguments;
    const size_t baked_count = baked.list ? baked.list->count : 0;
    if (count != list->count && count != list->count - baked_count)
        return refuse_count(kernel, baked_count, count);
    for (size_t i = 0, passed = 0; i < list->count; i++) {
        const kiln_field *field = &list->fields[i];
        const bool is_baked =
            passed < baked_count && baked.list->fields[passed].offset == field->offset;
        passed += is_baked;
        if (is_baked && count < list->count)
            memcpy((char *)out + field->offset, baked.values + field->offset, field->type->bytes);
        else if ((is_baked ? store_again(field, *args++, baked.values, out)
                           : store(field, *args++, out)) != KILN_OK)
            return FAIL(KILN_ERR_INVALID, "kernel `%s`: argument %zu, `%s %s%s`, %s", kernel->name,
                        i + 1, field->type->name, field->role < KILN_ROLE_VAL ? "*" : "",
                        field->name, kiln_last_error());
    }
    return KILN_OK;
}

static kiln_status find_param(const kiln_field_list *list, const char *name, size_t *index)
{
    if (!name)
        return FAIL(KILN_ERR_INVALID, "a parameter's name is null");
    for (*index = 0; *index < list->count; ++*index)
        if (strcmp(list->fields[*index].name, name) == 0)
            return KILN_OK;
    struct text names = {0};
    list_names(list, &names);
    error_describe("there is no parameter \"%s\"; valid: %s", name, text_string(&names));
    text_free(&names);
    return KILN_ERR_NOT_FOUND;
}

kiln_status values_pack_params(const kiln_declarations *layout, const kiln_param *params,
                               size_t count, void *out)
{
    if (layout->params.bytes > 0)
        memcpy(out, layout->defaults, layout->params.bytes);
    uint64_t given = 0; /* a bit for each of LAYOUT_MAX_PARAMETERS */
    for (size_t i = 0; i < count; i++) {
        size_t index = 0;
        TRY(find_param(&layout->params, params[i].name, &index));
        const kiln_field *field = &layout->params.fields[index];
        if (given >> index & 1)
            return FAIL(KILN_ERR_INVALID, "parameter `%s` is given twice", field->name);
        given |= UINT64_C(1) << index;
        if (store(field, params[i].value, out) != KILN_OK)
            return FAIL(KILN_ERR_INVALID, "parameter `%s %s` %s", field->type->name, field->name,
                        kiln_last_error());
    }
    return KILN_OK;
}

kiln_status values_choose_arguments(const kiln_signature *kernel, const kiln_param *params,
                                    size_t count, kiln_field out[LAYOUT_MAX_PARAMETERS])
{
    kiln_field fields[LAYOUT_MAX_ARGUMENTS];
    kiln_field_list by_value = {.fields = fields};
    bool is_chosen[LAYOUT_MAX_ARGUMENTS] = {false};
    if (count > LAYOUT_MAX_PARAMETERS)
        return FAIL(KILN_ERR_INVALID, "at most %d arguments can be baked", LAYOUT_MAX_PARAMETERS);
    for (size_t i = 0; i < kernel->arguments.count; i++)
        if (kernel->arguments.fields[i].role == KILN_ROLE_VAL)
            fields[by_value.count++] = kernel->arguments.fields[i];
    for (size_t i = 0, index = 0; i < count; i++) {
        TRY(find_param(&by_value, params[i].name, &index));
        if (is_chosen[index])
            return FAIL(KILN_ERR_INVALID, "parameter `%s` is given twice", params[i].name);
        is_chosen[index] = true;
    }
    for (size_t i = 0; i < by_value.count; i++)
        if (is_chosen[i])
            *out++ = fields[i];
    return KILN_OK;
}
