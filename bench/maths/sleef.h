/* SLEEF's functions at this CPU's widest vectors. The library is loaded when it is first needed. */
#ifndef KILN_BENCH_MATHS_SLEEF_H
#define KILN_BENCH_MATHS_SLEEF_H

#include <stdbool.h>
#include <stddef.h>

enum shape { UNARY, BINARY, TWO_RESULTS };

/* They are aligned for any vector, and `bytes` is a multiple of its size. */
struct arrays {
    void *out, *more, *x, *y;
    size_t bytes;
};

/* `accuracy` is as in SLEEF's names: "u10" is 1.0 ulp. Null if there is no such function. */
void *sleef_find(const char *name, bool is_float, const char *accuracy);

void sleef_apply(void *function, enum shape shape, const struct arrays *arrays);

#endif
