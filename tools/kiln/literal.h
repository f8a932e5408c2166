/* The Python literals that make up a .npy header. */
#ifndef KILN_TOOLS_KILN_LITERAL_H
#define KILN_TOOLS_KILN_LITERAL_H

#include <jansson.h>

/* Reads a dictionary of strings, integers, booleans, tuples and lists. Each member becomes
 * {"value": ..., "source": its text}; tuples become arrays, and strings keep their encoding.
 * Returns null, with `*stop` at the fault, if `text` is anything else. */
json_t *literal_read_dictionary(const char *text, const char **stop);

#endif
