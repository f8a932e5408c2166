#include "src/chain/roster.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

kiln_status name_copy(char out[NAME_BYTES], const char *what, const char *name)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    if (!name)
        return FAIL(KILN_ERR_INVALID, "the %s name is null", what);
    const size_t length = strspn(name, allowed);
    if (length == 0 || length >= NAME_BYTES || name[length] != '\0')
        return FAIL(KILN_ERR_INVALID,
                    "\"%.80s\" is not a valid %s name: use 1 to %d letters, digits, `_` or `-`",
                    name, what, NAME_BYTES - 1);
    memcpy(out, name, length + 1);
    return KILN_OK;
}

void *roster_find(const struct roster *roster, const char *name)
{
    for (size_t i = 0; i < roster->count; i++)
        if (strcmp(roster->items[i], name) == 0)
            return roster->items[i];
    return NULL;
}

kiln_status roster_add(struct roster *roster, const char *what, const void *item, size_t bytes)
{
    if (what && roster_find(roster, item))
        return FAIL(KILN_ERR_INVALID, "there already is a %s `%s`", what, (const char *)item);
    void **items = reallocarray(roster->items, roster->count + 1, sizeof *items);
    if (!items)
        return FAIL_NO_MEMORY();
    roster->items = items;
    items[roster->count] = malloc(bytes);
    if (!items[roster->count])
        return FAIL_NO_MEMORY();
    memcpy(items[roster->count++], item, bytes);
    return KILN_OK;
}

void *roster_last(const struct roster *roster)
{
    return roster->count > 0 ? roster->items[roster->count - 1] : NULL;
}

void roster_free(struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++)
        free(roster->items[i]);
    free(roster->items);
    *roster = (struct roster){0};
}
