/* Arithmetic in an element type that is chosen at run time, for the serial references. */
#ifndef KILN_TESTS_KERNELS_NUMBERS_H
#define KILN_TESTS_KERNELS_NUMBERS_H

#include <kiln.h>

/* Holds every value of every type exactly. */
typedef long double number;

enum type { I8, U8, I16, I32, U32, I64, U64, F32, F64 };

const char *type_name(enum type type);
size_t type_size(enum type type);
bool type_is_real(enum type type);
number type_least(enum type type); /* infinite for floats */
number type_most(enum type type);

/* As C computes them, and integers wrap. */
number number_convert(enum type type, number value);
number number_add(enum type type, number a, number b);
number number_multiply(enum type type, number a, number b);
kiln_arg number_arg(enum type type, number value);

/* Integers of the whole range, and floats from -1 to 1 with all their digits. */
number number_random(enum type type, uint64_t *seed);

struct array {
    enum type type;
    int64_t count;
    void *data;
};

/* Arrays live until the test ends. A new one holds zeros. */
struct array array_create(enum type type, int64_t count);
struct array array_random(enum type type, int64_t count, uint64_t *seed);
struct array array_from(enum type type, const number *values, size_t count);
#define ARRAY(type, ...)                                                                           \
    array_from(type, (number[]){__VA_ARGS__}, sizeof((number[]){__VA_ARGS__}) / sizeof(number))

size_t array_bytes(struct array array);
number array_get(struct array array, int64_t index);
void array_set(struct array array, int64_t index, number value);

#endif
