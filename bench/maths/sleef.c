#include "bench/maths/sleef.h"

#include <dlfcn.h>
#include <stdio.h>

#if defined(__AVX512F__)
#define BYTES 64
#define EXTENSION "avx512f"
#elif defined(__AVX2__)
#define BYTES 32
#define EXTENSION "avx2"
#elif defined(__aarch64__)
#define BYTES 16
#define EXTENSION "advsimd"
#else
#define BYTES 16
#define EXTENSION "sse2"
#endif

/* Vectors of floats and of doubles are passed alike. */
typedef double vector __attribute__((vector_size(BYTES), may_alias));

struct two {
    vector first, second;
};

void *sleef_find(const char *name, bool is_float, const char *accuracy)
{
    static void *library;
    if (!library)
        library = dlopen("libsleef.so.3", RTLD_NOW);
    char symbol[64];
    snprintf(symbol, sizeof symbol, "Sleef_%s%s%d_%s" EXTENSION, name, is_float ? "f" : "d",
             BYTES / (is_float ? 4 : 8), accuracy);
    return library ? dlsym(library, symbol) : NULL;
}

void sleef_apply(void *function, enum shape shape, const struct arrays *arrays)
{
    vector *out = arrays->out, *more = arrays->more;
    const vector *x = arrays->x, *y = arrays->y;
    const size_t count = arrays->bytes / BYTES;
    if (shape == UNARY) {
        for (size_t i = 0; i < count; i++)
            out[i] = ((vector(*)(vector))function)(x[i]);
    } else if (shape == BINARY) {
        for (size_t i = 0; i < count; i++)
            out[i] = ((vector(*)(vector, vector))function)(x[i], y[i]);
    } else {
        for (size_t i = 0; i < count; i++) {
            const struct two both = ((struct two(*)(vector))function)(x[i]);
            out[i] = both.first;
            more[i] = both.second;
        }
    }
}
