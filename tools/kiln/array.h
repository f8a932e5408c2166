/* An array in host memory, in C order and this machine's byte order. */
#ifndef KILN_TOOLS_KILN_ARRAY_H
#define KILN_TOOLS_KILN_ARRAY_H

#include "base/element.h"

#include <jansson.h>

#define ARRAY_MAX_RANK 64 /* as in NumPy */

struct shape {
    size_t rank;
    size_t extents[ARRAY_MAX_RANK];
};

/* Zeroed, it holds nothing and may be freed. */
struct array {
    struct element type;
    struct shape shape;
    size_t count, bytes;
    char *data;
    char *descr;     /* a structured dtype as its file wrote it, or null */
    json_t *fields;  /* the same, parsed */
    bool descr_utf8; /* else it is Latin-1 */
};

/* Sets `count` and `bytes` from the type and the shape, unless they overflow. */
kiln_status array_measure(struct array *array);

/* Measures the array, and gives it zeroed data. */
kiln_status array_allocate(struct array *array);
void array_free(struct array *array);

static inline void *array_at(const struct array *array, size_t index)
{
    return array->data + index * array->type.size;
}

/* Changes the type of an array of numbers, if no value changes; else names the first that would. */
kiln_status array_convert(struct array *array, struct element type);

/* Adds "float32 2x3", and "[1, 2]" for the element at a flat index. */
void array_describe(const struct array *array, struct text *out);
void array_locate(const struct array *array, size_t index, struct text *out);

#endif
