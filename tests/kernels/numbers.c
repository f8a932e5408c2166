#include "tests/kernels/numbers.h"

#include <math.h>
#include <stdlib.h>

#include "tests/support/test.h"

#define TYPES(X)                                                                                   \
    X(I8, int8_t, INT8_MIN, INT8_MAX)                                                              \
    X(U8, uint8_t, 0, UINT8_MAX)                                                                   \
    X(I16, int16_t, INT16_MIN, INT16_MAX)                                                          \
    X(I32, int32_t, INT32_MIN, INT32_MAX)                                                          \
    X(U32, uint32_t, 0, UINT32_MAX)                                                                \
    X(I64, int64_t, INT64_MIN, INT64_MAX)                                                          \
    X(U64, uint64_t, 0, UINT64_MAX)                                                                \
    X(F32, float, -INFINITY, INFINITY)                                                             \
    X(F64, double, -INFINITY, INFINITY)

#define DESCRIBE(id, c_type, least, most) [id] = {least, most, #c_type, sizeof(c_type)},
static const struct {
    number least, most;
    const char *name;
    size_t size;
} types[] = {TYPES(DESCRIBE)};

const char *type_name(enum type type)
{
    return types[type].name;
}

size_t type_size(enum type type)
{
    return types[type].size;
}

bool type_is_real(enum type type)
{
    return type == F32 || type == F64;
}

number type_least(enum type type)
{
    return types[type].least;
}

number type_most(enum type type)
{
    return types[type].most;
}

static uint64_t bits_of(number integer)
{
    return integer < 0 ? (uint64_t)(int64_t)integer : (uint64_t)integer;
}

static number wrap(enum type type, uint64_t bits)
{
#define WRAP(id, c_type, least, most)                                                              \
    if (type == (id))                                                                              \
        return (c_type)bits;
    TYPES(WRAP)
    return 0;
}

number number_convert(enum type type, number value)
{
    if (type == F32)
        return (float)value;
    return type == F64 ? (double)value : wrap(type, bits_of(value));
}

number number_add(enum type type, number a, number b)
{
    if (type == F32)
        return (float)a + (float)b;
    return type == F64 ? (double)a + (double)b : wrap(type, bits_of(a) + bits_of(b));
}

number number_multiply(enum type type, number a, number b)
{
    if (type == F32)
        return (float)a * (float)b;
    return type == F64 ? (double)a * (double)b : wrap(type, bits_of(a) * bits_of(b));
}

kiln_arg number_arg(enum type type, number value)
{
    if (type_is_real(type))
        return kiln_arg_float((double)value);
    return value < 0 ? kiln_arg_int((int64_t)value) : kiln_arg_uint((uint64_t)value);
}

number number_random(enum type type, uint64_t *seed)
{
    const uint64_t bits = test_random(seed);
    return type_is_real(type) ? number_convert(type, (number)bits * 0x1p-63L - 1)
                              : wrap(type, bits);
}

struct array array_create(enum type type, int64_t count)
{
    /* The list keeps them within a leak checker's reach. */
    static void **latest;
    void **block = calloc(1, sizeof(number) + (size_t)count * type_size(type));
    ck_assert_ptr_nonnull(block);
    *block = latest;
    latest = block;
    return (struct array){type, count, (char *)block + sizeof(number)};
}

struct array array_random(enum type type, int64_t count, uint64_t *seed)
{
    const struct array array = array_create(type, count);
    for (int64_t i = 0; i < count; i++)
        array_set(array, i, number_random(type, seed));
    return array;
}

struct array array_from(enum type type, const number *values, size_t count)
{
    const struct array array = array_create(type, (int64_t)count);
    for (int64_t i = 0; i < array.count; i++)
        array_set(array, i, values[i]);
    return array;
}

size_t array_bytes(struct array array)
{
    return (size_t)array.count * type_size(array.type);
}

number array_get(struct array array, int64_t index)
{
#define GET(id, c_type, least, most)                                                               \
    if (array.type == (id))                                                                        \
        return ((const c_type *)array.data)[index];
    TYPES(GET)
    return 0;
}

void array_set(struct array array, int64_t index, number value)
{
#define SET(id, c_type, least, most)                                                               \
    if (array.type == (id))                                                                        \
        ((c_type *)array.data)[index] = (c_type)value;
    TYPES(SET)
}
