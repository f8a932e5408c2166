/* One element of an array: its type, and its value as a number and as text. */
#ifndef KILN_RTC_JIT_ELEMENT_H
#define KILN_RTC_JIT_ELEMENT_H

#include "base/text.h"

#include <float.h>
#include <kiln/detail/abi.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every element's value exactly");

struct element {
    enum kiln_class_ kind;
    size_t size;
};

struct element element_of_field(const struct kiln_field_ *field);
bool element_equal(struct element a, struct element b);

/* NumPy's name, such as "float32"; "struct" for any struct. */
const char *element_name(struct element type);

/* These two are for numbers only. Storing fails, and stores nothing, unless it is exact. */
long double element_load(struct element type, const void *place);
bool element_store(struct element type, void *place, long double value);

/* Whether `text` is written as a number, whatever its range. */
bool element_is_number(const char *text);

/* A float is rounded once; an integer must be exact. */
kiln_status element_parse(struct element type, void *place, const char *text);

/* Adds the shortest text that parses to the same value; for a struct, its bytes in hex. */
void element_format(struct element type, const void *place, struct text *out);

#endif
