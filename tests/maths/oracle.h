/* What Kiln's maths functions should give, by the C library's long double functions. Those have at
 * least 11 bits more than a double, so their own error is about a thousandth of an ulp. */
#ifndef KILN_TESTS_MATHS_ORACLE_H
#define KILN_TESTS_MATHS_ORACLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct function {
    const char *name; /* of the double one */
    long double (*unary)(long double);
    long double (*binary)(long double, long double);
    double low, high; /* where it is most used, or hardest */
};

/* The last two are the halves of sincos(). */
enum { FUNCTION_COUNT = 25, DISTINCT_FUNCTIONS = 23 };
extern const struct function functions[FUNCTION_COUNT];

/* Floats are held as doubles, which is exact. A function of one argument takes x. */
struct arguments {
    double x, y;
};

/* All pairs of special values come first, and the rest are drawn with `seed`. */
void oracle_draw(const struct function *function, bool is_float, uint64_t seed,
                 struct arguments *out, size_t count);

/* In units of the last place of the true result. It is infinite for a wrong special case: a NaN, an
 * infinity or a sign that should not be there, or that is missing. */
double oracle_error(const struct function *function, bool is_float, struct arguments at,
                    double result);

#endif
