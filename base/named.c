#include "base/named.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

kiln_status named_find(named_table *table, const char *what, const char *name, size_t *index)
{
    for (*index = 0; table(*index); ++*index)
        if (strcmp(table(*index)->name, name) == 0)
            return KILN_OK;
    struct text names = {0};
    for (size_t i = 0; table(i); i++)
        text_add_item(&names, table(i)->name);
    error_describe("unknown %s \"%s\"; valid: %s", what, name, text_string(&names));
    text_free(&names);
    return KILN_ERR_NOT_FOUND;
}
