#include "tools/kiln/array.h"

#include "base/error.h"

#include <stdlib.h>
#include <sys/sysinfo.h>

kiln_status array_measure(struct array *array)
{
    /* As in NumPy, an extent of 0 does not excuse the others. */
    ptrdiff_t span = (ptrdiff_t)array->type.size;
    array->count = 1;
    for (size_t axis = 0; axis < array->shape.rank; axis++) {
        const size_t extent = array->shape.extents[axis];
        if (extent > 0 && __builtin_mul_overflow(span, extent, &span))
            return FAIL(KILN_ERR_INVALID, "the shape is too large for any machine");
        array->count *= extent;
    }
    array->bytes = array->count * array->type.size;
    return KILN_OK;
}

/* Refuses an array that this machine could not hold, before the system has to. */
static kiln_status array_check_fits(const struct array *array)
{
    struct sysinfo system = {0};
    sysinfo(&system);
    const size_t memory = (system.totalram + system.totalswap) * system.mem_unit;
    if (array->bytes > memory)
        return FAIL(KILN_ERR_NO_MEMORY,
                    "the array takes %zu bytes, and this machine has %zu bytes of memory",
                    array->bytes, memory);
    return KILN_OK;
}

kiln_status array_allocate(struct array *array)
{
    TRY(array_measure(array));
    TRY(array_check_fits(array));
    array->data = calloc(array->bytes + 1, 1);
    return array->data ? KILN_OK : FAIL_NO_MEMORY();
}

void array_free(struct array *array)
{
    free(array->data);
    free(array->descr);
    json_decref(array->fields);
    *array = (struct array){0};
}

static kiln_status refuse_conversion(const struct array *array, size_t index, struct element type)
{
    struct text element = {0};
    array_locate(array, index, &element);
    text_add(&element, ", ");
    element_format(array->type, array_at(array, index), &element);
    error_describe("it holds %s, and the kernel takes %s, which cannot hold element %s, exactly\n"
                   "Change the kernel's type or, to accept the loss, save the array with "
                   ".astype('%s').",
                   element_name(array->type), element_name(type), text_string(&element),
                   element_name(type));
    text_free(&element);
    return KILN_ERR_INVALID;
}

kiln_status array_convert(struct array *array, struct element type)
{
    /* NumPy takes any byte but 0 as true, and C only 1. */
    if (element_equal(array->type, type) && type.kind != KILN_TYPE_BOOL)
        return KILN_OK;
    struct array converted = {.type = type, .shape = array->shape};
    TRY(array_allocate(&converted));
    for (size_t i = 0; i < array->count; i++) {
        const long double value = element_load(array->type, array_at(array, i));
        if (!element_store(type, array_at(&converted, i), value)) {
            array_free(&converted);
            return refuse_conversion(array, i, type);
        }
    }
    array_free(array);
    *array = converted;
    return KILN_OK;
}

void array_describe(const struct array *array, struct text *out)
{
    text_add(out, element_name(array->type));
    for (size_t axis = 0; axis < array->shape.rank; axis++)
        text_format(out, "%c%zu", axis ? 'x' : ' ', array->shape.extents[axis]);
}

void array_locate(const struct array *array, size_t index, struct text *out)
{
    size_t stride = array->count;
    text_add(out, "[");
    for (size_t axis = 0; axis < array->shape.rank; axis++) {
        stride /= array->shape.extents[axis];
        text_format(out, "%s%zu", axis ? ", " : "", index / stride);
        index %= stride;
    }
    text_add(out, "]");
}
