/* The words that users give the chain layer: options and names. */
#ifndef KILN_CHAIN_WORDS_H
#define KILN_CHAIN_WORDS_H

#include <kiln.h>

#define NAME_BYTES 64

/* What follows "key=" in `option`; null if it has another key. */
const char *option_value_of(const char *option, const char *key);

/* The position of `value` in `choices`, which is written "a|b|c". */
kiln_status option_choose(const char *key, const char *value, const char *choices, int *out);

/* Without choices, the value is a name. */
struct setting {
    const char *key, *choices;
    int *choice;
    char *name;
};

/* Sets `*found` if the option is one of `settings`, which end with a null key. */
kiln_status setting_read(const struct setting *settings, const char *option, bool *found);

/* Reads all options, and refuses unknown ones. */
kiln_status settings_read(const struct setting *settings, const char *const *options);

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
