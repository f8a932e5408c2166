#include "base/string_list.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

kiln_status string_list_add(struct string_list *list, const char *string)
{
    /* The array doubles each time that the count reaches a power of two. */
    if ((list->count & (list->count - 1)) == 0) {
        char **items = reallocarray(list->items, 2 * list->count + 2, sizeof *items);
        if (!items)
            return FAIL_NO_MEMORY();
        list->items = items;
    }
    list->items[list->count] = strdup(string);
    if (!list->items[list->count])
        return FAIL_NO_MEMORY();
    list->items[++list->count] = NULL;
    return KILN_OK;
}

kiln_status string_list_add_all(struct string_list *list, const char *const *array)
{
    for (; *array; array++)
        TRY(string_list_add(list, *array));
    return KILN_OK;
}

char *const *string_list_array(const struct string_list *list)
{
    static char *const none[] = {NULL};
    return list->items ? list->items : none;
}

void string_list_free(struct string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct string_list){0};
}
