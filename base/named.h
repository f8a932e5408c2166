/* Tables whose rows users ask for by name. */
#ifndef KILN_BASE_NAMED_H
#define KILN_BASE_NAMED_H

#include <kiln.h>

struct named {
    const char *name, *help;
};

/* Returns a row, or null past the last. */
typedef const struct named *named_table(size_t index);

/* An unknown name is KILN_ERR_NOT_FOUND, with the valid ones. `what` is what a row is. */
kiln_status named_find(named_table *table, const char *what, const char *name, size_t *index);

#endif
