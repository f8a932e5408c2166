/* Whole-number formulas, such as "cdiv(n, block.x * 4), 2". They have C's operators and precedence,
 * and the functions cdiv, min and max. Evaluating one allocates nothing unless it fails. */
#ifndef KILN_BASE_FORMULA_H
#define KILN_BASE_FORMULA_H

#include <kiln.h>

struct formula_names {
    /* `name` is not null-terminated. A failure is the formula's. */
    kiln_status (*find)(void *context, const char *name, size_t length, int64_t *value);
    void *context;
};

/* The length of the name that `text` starts with, which may have a member, as block.x has. */
size_t formula_name_length(const char *text);

/* Reads 1 to `capacity` formulas between commas, and leaves the other `values` as they are. Every
 * name is looked up, even where && or || has no need of it. Dividing by zero and overflowing are
 * KILN_ERR_INVALID, and a mistake in the text is KILN_ERR_COMPILE. */
kiln_status formula_evaluate(const char *text, struct formula_names names, int64_t *values,
                             size_t capacity);

#endif
