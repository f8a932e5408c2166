/* A growing array. Zeroed, it is empty. */
#ifndef KILN_CHECK_LIST_H
#define KILN_CHECK_LIST_H

#include <stdlib.h>

struct list {
    void *items;
    size_t count, capacity;
};

/* A new last item, which is not set. Null if memory ran out. */
static inline void *list_add(struct list *list, size_t item_bytes)
{
    if (list->count == list->capacity) {
        void *larger = reallocarray(list->items, 2 * list->capacity + 16, item_bytes);
        if (!larger)
            return NULL;
        list->items = larger;
        list->capacity = 2 * list->capacity + 16;
    }
    return (char *)list->items + list->count++ * item_bytes;
}

#endif
