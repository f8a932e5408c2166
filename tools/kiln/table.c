#include "tools/kiln/table.h"

#include "base/common.h"
#include "base/error.h"
#include "tools/kiln/display.h"

#include <string.h>

#define PATH_WIDTH 40
#define GAP 2

void table_add(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    display_add(&table->cells, format, arguments);
    va_end(arguments);
    text_append(&table->cells, "", 1);
}

void table_add_titles(struct table *table, const char *titles)
{
    for (size_t length = 0; *titles; titles += length + (titles[length] == '\t')) {
        length = strcspn(titles, "\t");
        table_add(table, "%.*s", (int)length, titles);
    }
}

/* Blanks are `owed` until text follows them, so that no line ends in any. */
static void print_cell(const char *cell, char kind, size_t column_width, size_t *owed)
{
    const bool cut = display_width(cell) > column_width;
    if (cut)
        cell = display_tail(cell, column_width - 3);
    const size_t spare = column_width - display_width(cell) - (cut ? 3 : 0);
    *owed += kind == 'r' ? spare : 0;
    if (*cell) {
        printf("%*s%s%s", (int)*owed, "", cut ? "..." : "", cell);
        *owed = 0;
    }
    *owed += GAP + (kind == 'r' ? 0 : spare);
}

kiln_status table_print(struct table *table)
{
    TRY(text_check(&table->cells));
    const char *start = table->cells.data, *end = start + table->cells.length;
    const size_t count = strlen(table->columns);
    size_t widths[TABLE_MAX_COLUMNS] = {0}, column = 0, owed = 0;
    for (const char *cell = start; cell < end; cell += strlen(cell) + 1) {
        const size_t width = display_width(cell);
        widths[column] =
            MAX(widths[column], table->columns[column] == 'p' ? MIN(width, PATH_WIDTH) : width);
        column = (column + 1) % count;
    }
    for (const char *cell = start; cell < end; cell += strlen(cell) + 1) {
        print_cell(cell, table->columns[column], widths[column], &owed);
        if (++column == count) {
            putchar('\n');
            column = owed = 0;
        }
    }
    return KILN_OK;
}

void table_free(struct table *table)
{
    text_free(&table->cells);
}
