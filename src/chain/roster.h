/* Lists of named things, such as steps and resources. */
#ifndef KILN_CHAIN_ROSTER_H
#define KILN_CHAIN_ROSTER_H

#include <kiln.h>

#define NAME_BYTES 64

/* Checks the name of a `what`, and copies it. */
kiln_status name_copy(char out[NAME_BYTES], const char *what, const char *name);

/* Pointers to structs that start with their name. Zeroed, it is empty. */
struct roster {
    void **items;
    size_t count;
};

void *roster_find(const struct roster *roster, const char *name);

/* Adds a copy of `item`, which the roster owns, unless its name is taken. With a null `what`,
 * items need no name. */
kiln_status roster_add(struct roster *roster, const char *what, const void *item, size_t bytes);
void *roster_last(const struct roster *roster);
void roster_free(struct roster *roster);

#endif
