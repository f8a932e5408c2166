/* Aligned columns of users' text, filled cell by cell. */
#ifndef KILN_TOOLS_KILN_TABLE_H
#define KILN_TOOLS_KILN_TABLE_H

#include "base/text.h"

#define TABLE_MAX_COLUMNS 12

struct table {
    /* A letter a column: l or r for the side that it keeps to, p for a path, whose start is cut if
     * it is long. */
    const char *columns;
    struct text cells; /* each ends in a null */
};

__attribute__((format(printf, 2, 3))) void table_add(struct table *table, const char *format, ...);

/* Adds a cell for each of the tab-separated `titles`. */
void table_add_titles(struct table *table, const char *titles);

/* Adds a row to a table of two columns. */
#define TABLE_ADD_FACT(table, title, ...)                                                          \
    (table_add(table, "%s", title), table_add(table, __VA_ARGS__))

kiln_status table_print(struct table *table);
void table_free(struct table *table);

#endif
