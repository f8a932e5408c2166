#include "tools/kiln/value.h"

#include "base/common.h"
#include "base/error.h"
#include "tools/kiln/dtype.h"
#include "tools/kiln/npy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define RANDOM_INTEGERS 100 /* every integer type holds 0 to 99, and their sums stay readable */

bool field_is_buffer(const kiln_field *field)
{
    return field->role == KILN_ROLE_IN || field->role == KILN_ROLE_OUT ||
           field->role == KILN_ROLE_INOUT;
}

static bool field_is_single(const kiln_field *field)
{
    return !field_is_buffer(field) && field->role != KILN_ROLE_TABLE;
}

static kiln_status fill_ones(struct array *array, const char *name)
{
    (void)name;
    for (size_t i = 0; i < array->count; i++)
        element_store(array->type, array_at(array, i), 1);
    return KILN_OK;
}

static kiln_status fill_iota(struct array *array, const char *name)
{
    (void)name;
    const bool rounds = element_is_real(array->type);
    for (size_t i = 0; i < array->count; i++)
        if (!element_store(array->type, array_at(array, i),
                           rounds ? element_round(array->type, i) : (long double)i))
            return FAIL(KILN_ERR_INVALID, "%zu is out of range for %s", i,
                        element_name(array->type));
    return KILN_OK;
}

/* Element i depends on the name and on i alone. Users rely on these numbers staying the same. */
static kiln_status fill_random(struct array *array, const char *name)
{
    const struct element type = array->type;
    const size_t length = strlen(name);
    const int precision = element_precision(type);
    const long double unit = 1.0L / (UINT64_C(1) << precision);
    for (size_t i = 0; i < array->count; i++) {
        const uint64_t bits = XXH64(name, length, i);
        element_store(type, array_at(array, i),
                      element_is_real(type)         ? (bits >> (64 - precision)) * unit
                      : type.kind == KILN_TYPE_BOOL ? bits % 2
                                                    : bits % RANDOM_INTEGERS);
    }
    return KILN_OK;
}

static const struct generator {
    const char *prefix;
    kiln_status (*fill)(struct array *array, const char *name);
} generators[] = {
    {"zeros:", NULL}, {"ones:", fill_ones}, {"iota:", fill_iota}, {"random:", fill_random}};

static kiln_status parse_shape(const char *text, struct shape *shape)
{
    for (const char *at = text; isdigit((unsigned char)*at) && shape->rank < ARRAY_MAX_RANK;) {
        char *end = NULL;
        shape->extents[shape->rank++] = strtoul(at, &end, 10);
        if (!*end)
            return KILN_OK;
        at = end + (*end == 'x');
    }
    return FAIL(KILN_ERR_INVALID, "`%s` is not a shape, such as 1000 or 1024x1024", text);
}

static kiln_status refuse_numbers(const kiln_field *field)
{
    return FAIL(KILN_ERR_INVALID,
                "the kernel takes %s, which is not a number: give zeros:SHAPE, or a .npy file "
                "with a structured dtype of %jd bytes",
                field->type->name, (intmax_t)field->type->bytes);
}

/* What an array or a vector such as float4 holds, however deep. It adds their lengths to `axes`. */
static struct element innermost(const kiln_type *type, struct shape *axes)
{
    for (; type->length > 0 && axes->rank < ARRAY_MAX_RANK / 2;
         type = type->element ? type->element : type->members.fields->type)
        axes->extents[axes->rank++] = type->length;
    return element_of_type(type);
}

static struct element element_for(const kiln_field *field)
{
    return innermost(field->type, &(struct shape){0});
}

static bool ends_in(const struct shape *shape, const struct shape *axes)
{
    return shape->rank >= axes->rank && memcmp(shape->extents + shape->rank - axes->rank,
                                               axes->extents, axes->rank * sizeof(size_t)) == 0;
}

static void add_axes(struct shape *shape, const struct shape *axes)
{
    for (size_t i = 0; i < axes->rank && shape->rank < ARRAY_MAX_RANK; i++)
        shape->extents[shape->rank++] = axes->extents[i];
}

/* An (N, 4) array serves for float4s, and so does a flat one of 4N numbers. */
static kiln_status fit_axes(const kiln_field *field, struct array *array)
{
    struct shape axes = {0};
    const size_t size = innermost(field->type, &axes).size,
                 each = field->type->bytes / MAX(size, 1);
    if (array->type.size == field->type->bytes || ends_in(&array->shape, &axes))
        return KILN_OK;
    if (array->shape.rank > 1 || array->count % each != 0)
        return FAIL(KILN_ERR_INVALID,
                    "each %s takes %zu numbers, so give a multiple of that, or an array whose last "
                    "axis has %zu",
                    field->type->name, each, axes.extents[axes.rank - 1]);
    array->shape = (struct shape){1, {array->count / each}};
    add_axes(&array->shape, &axes);
    return KILN_OK;
}

static kiln_status generate(const struct generator *generator, const kiln_field *field,
                            const char *text, struct array *array)
{
    struct shape axes = {0};
    array->type = innermost(field->type, &axes);
    if (generator->fill && array->type.kind == KILN_TYPE_STRUCT)
        return refuse_numbers(field);
    TRY(parse_shape(text + strlen(generator->prefix), &array->shape));
    if (array->shape.rank <= axes.rank || !ends_in(&array->shape, &axes))
        add_axes(&array->shape, &axes);
    TRY(array_allocate(array));
    return generator->fill ? generator->fill(array, field->name) : KILN_OK;
}

static kiln_status read_list(const kiln_field *field, const char *text, struct array *array)
{
    array->type = element_for(field);
    if (array->type.kind == KILN_TYPE_STRUCT)
        return refuse_numbers(field);
    array->shape = (struct shape){1, {1}};
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ','))
        array->shape.extents[0]++;
    TRY(array_allocate(array));
    char *items = strdup(text), *rest = items;
    kiln_status status = items ? KILN_OK : FAIL_NO_MEMORY();
    for (size_t i = 0; status == KILN_OK && rest; i++) {
        status = element_parse(array->type, array_at(array, i), strsep(&rest, ","));
        if (status != KILN_OK && array->count > 1)
            error_describe("item %zu: %s", i + 1, kiln_last_error());
    }
    free(items);
    return status;
}

static kiln_status read_file(const kiln_field *field, const char *path, struct array *array)
{
    TRY(npy_read(path, array));
    const bool holds_whole =
        array->type.kind == KILN_TYPE_STRUCT && array->type.size == field->type->bytes;
    const struct element type = holds_whole ? element_of_type(field->type) : element_for(field);
    if (type.kind == KILN_TYPE_BFLOAT16 && array->type.kind == KILN_TYPE_STRUCT &&
        array->type.size == 2 && !array->fields)
        array->type = type;
    if (type.kind != KILN_TYPE_STRUCT && array->type.kind != KILN_TYPE_STRUCT)
        return array_convert(array, type);
    if (element_equal(array->type, type)) {
        array->type = type;
        return dtype_check_fields(array);
    }
    if (type.kind != KILN_TYPE_STRUCT)
        return FAIL(KILN_ERR_INVALID,
                    "it holds structs, and the kernel takes %s: save one field, as a['NAME']",
                    field->type->name);
    if (array->type.kind != KILN_TYPE_STRUCT)
        return FAIL(KILN_ERR_INVALID, "it holds %s, but %s", element_name(array->type),
                    (refuse_numbers(field), kiln_last_error()));
    return FAIL(KILN_ERR_INVALID,
                "it holds structs of %zu bytes, and %s has %zu: numpy.dtype(FIELDS, align=True) "
                "pads them as C does",
                array->type.size, field->type->name, type.size);
}

/* A number or a list stays one even if a file has that name; ./1 names the file. */
static bool names_file(const char *text)
{
    const char *extension = strrchr(text, '.');
    if (strcmp(text, "-") == 0 || (extension && strncasecmp(extension, ".np", 3) == 0))
        return true;
    const bool list = text[strspn(text, "0123456789+-.,eE ")] == '\0';
    return !list && !element_is_number(text) && access(text, F_OK) == 0;
}

static kiln_status read_elements(const kiln_field *field, const char *text, struct array *array)
{
    if (strcmp(text, "null") == 0)
        return field_is_buffer(field) ? KILN_OK
                                      : FAIL(KILN_ERR_INVALID, "only a buffer can be null");
    for (size_t i = 0; i < COUNT_OF(generators); i++)
        if (starts_with(text, generators[i].prefix))
            return generate(&generators[i], field, text, array);
    if (names_file(text))
        return read_file(field, text, array);
    if (!field_is_single(field) && !strchr(text, ',') && !element_is_number(text))
        return FAIL(KILN_ERR_INVALID, "there is no such file, and it is not a list such as 1,2,3, "
                                      "zeros:SHAPE, ones:SHAPE, iota:SHAPE or random:SHAPE");
    return read_list(field, text, array);
}

kiln_status value_read(const kiln_field *field, const char *text, struct array *array)
{
    TRY(read_elements(field, text, array));
    if (array->data)
        TRY(fit_axes(field, array));
    const size_t count = array->type.size == field->type->bytes
                             ? array->count
                             : array->bytes / MAX(field->type->bytes, 1);
    if (field->role == KILN_ROLE_TABLE && count > (size_t)field->limit)
        return FAIL(KILN_ERR_INVALID, "the table holds at most %jd elements, not %zu",
                    (intmax_t)field->limit, count);
    if (!field_is_single(field))
        return KILN_OK;
    if (count != 1)
        return FAIL(KILN_ERR_INVALID, "the kernel takes one %s here, not %zu%s", field->type->name,
                    count, strchr(text, ',') ? " (the decimal mark is a point)" : "");
    array->shape = (struct shape){array->count > 1, {array->count}};
    return KILN_OK;
}

kiln_status value_read_variable(const kiln_field *field, const char *text, struct array *array)
{
    kiln_field inner = *field;
    while (inner.type->element)
        inner.type = inner.type->element;
    if (text)
        TRY(value_read(&inner, text, array));
    if (array->bytes > field->type->bytes || (text && !array->data))
        return FAIL(KILN_ERR_INVALID, "the variable is a %s of %zu bytes, not %zu",
                    field->type->name, field->type->bytes, array->bytes);
    return KILN_OK;
}

kiln_status value_make_variable(const kiln_field *field, struct array *array)
{
    array->type = innermost(field->type, &array->shape);
    return array_allocate(array);
}

kiln_arg value_as_arg(const kiln_field *field, const struct array *array)
{
    if (!field_is_single(field) || field->type->kind == KILN_TYPE_STRUCT ||
        field->type->kind > KILN_TYPE_REAL)
        return kiln_arg_bytes(array->data, array->bytes);
    const long double value = element_load(array->type, array->data);
    if (array->type.kind == KILN_TYPE_REAL)
        return kiln_arg_float((double)value);
    return value < 0 ? kiln_arg_int((int64_t)value) : kiln_arg_uint((uint64_t)value);
}
