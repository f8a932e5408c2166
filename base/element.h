/* One element of an array: its type, and its value as a number and as text. */
#ifndef KILN_BASE_ELEMENT_H
#define KILN_BASE_ELEMENT_H

#include "base/text.h"

#include <float.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every element's value exactly");

struct element {
    kiln_type_kind kind;
    size_t size;
    const kiln_type *declared; /* of a struct, if its members are known */
};

/* All that is no number counts as a struct. */
struct element element_of_type(const kiln_type *type);
bool element_equal(struct element a, struct element b);

/* Of any width. */
bool element_is_real(struct element type);

/* How many bits such a type's numbers have; and the nearest of them, or an infinity. */
int element_precision(struct element type);
double element_round(struct element type, long double value);

/* NumPy's name, such as "float32"; "struct" for any struct. */
const char *element_name(struct element type);

/* These two are for numbers only. Storing fails, and stores nothing, unless it is exact. */
long double element_load(struct element type, const void *place);
bool element_store(struct element type, void *place, long double value);

/* Whether `text` is written as a number, whatever its range. */
bool element_is_number(const char *text);

/* A float is rounded once; an integer must be exact. */
kiln_status element_parse(struct element type, void *place, const char *text);

/* Adds the shortest text that parses to the same value; for a struct, `{x=1,v=[2,3]}`, with bytes
 * in hex for whatever has no members to name. */
void element_format(struct element type, const void *place, struct text *out);

/* A bit-field's value, from the bytes of its struct. */
long double element_load_bits(const kiln_field *member, const void *owner);

#endif
