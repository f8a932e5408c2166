/* A list of strings that it owns. */
#ifndef KILN_BASE_STRING_LIST_H
#define KILN_BASE_STRING_LIST_H

#include <kiln.h>

/* Zeroed, it is empty. */
struct string_list {
    char **items;
    size_t count;
};

kiln_status string_list_add(struct string_list *list, const char *string);

/* Adds each string of a null-terminated array. */
kiln_status string_list_add_all(struct string_list *list, const char *const *array);

/* The items as a null-terminated array, which is never null itself. */
char *const *string_list_array(const struct string_list *list);
void string_list_free(struct string_list *list);

#endif
