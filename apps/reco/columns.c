#include "apps/reco/columns.h"

#include <string.h>

bool list_has(const char *list, const char *word, size_t length)
{
    for (const char *at = list + 1; *at; at += strcspn(at, " ") + 1)
        if (strcspn(at, " ") == length && strncasecmp(at, word, length) == 0)
            return true;
    return false;
}

int column_find(const struct table_format *format, const char *cell)
{
    char word[40];
    size_t length = 0;
    for (; *cell && !strchr("([", *cell) && length < sizeof word; cell++)
        word[length++] = (char)(strchr(" -", *cell) ? '_' : *cell);
    while (length > 0 && word[length - 1] == '_')
        length--;
    for (int i = 0; i < format->count; i++)
        if (list_has(format->columns[i].aliases, word, length))
            return i;
    return -1;
}

static bool unit_check(const struct lines *lines, const struct column *column, const char *cell)
{
    const char *unit = strpbrk(cell, "([");
    if (!unit || !column->units)
        return true;
    unit += strspn(unit, "([ ");
    size_t length = strlen(unit);
    while (length > 0 && strchr(")] ", unit[length - 1]))
        length--;
    return list_has(column->units, unit, length) ||
           FAIL_HERE(lines, "the column `%.40s` is not in %.*s, and units are not converted", cell,
                     (int)strcspn(column->units + 1, " "), column->units + 1);
}

/* Of the other named columns, one that numbers frames is refused. A count has many names, so a
 * single one stands for it; in a comment, which may be a sentence, only in the usual place. */
static bool others_read(const struct table_format *format, const struct lines *lines,
                        const struct cells *cells, bool is_comment, int *count_cell)
{
    static const char *const numbering[] = {"frame", "event", "image", "plane", "layer"};
    int others = 0, other = -1;
    for (int cell = 0; cell < cells->count; cell++) {
        if (!*cells->items[cell] || column_find(format, cells->items[cell]) >= 0)
            continue;
        others++;
        other = cell;
        for (size_t i = 0; i < COUNT_OF(numbering); i++)
            if (strcasestr(cells->items[cell], numbering[i]))
                return FAIL_HERE(
                    lines,
                    "the column `%.40s` may tell frames apart: give each frame a file, without it",
                    cells->items[cell]);
    }
    if (others == 1 && *count_cell < 0 && (!is_comment || other == cells->count - 1) &&
        !list_has(" id index n t toa time timestamp ", cells->items[other],
                  strcspn(cells->items[other], " _([")))
        *count_cell = other;
    return true;
}

bool header_read(const struct table_format *format, const struct lines *lines,
                 const struct cells *cells, bool is_comment, int cell_of[MAX_COLUMNS])
{
    memset(cell_of, -1, MAX_COLUMNS * sizeof *cell_of);
    for (int cell = 0; cell < cells->count; cell++) {
        const int i = column_find(format, cells->items[cell]);
        if (list_has(" unit units ", cells->items[cell], strlen(cells->items[cell])))
            return FAIL_HERE(lines, "a column of units is not read: convert the rows, and drop it");
        if (i < 0)
            continue;
        if (cell_of[i] >= 0)
            return FAIL_HERE(lines, "two columns give %s", format->columns[i].name);
        if (!unit_check(lines, &format->columns[i], cells->items[cell]))
            return false;
        cell_of[i] = cell;
    }
    if (format->is_frame &&
        !others_read(format, lines, cells, is_comment, &cell_of[format->count - 1]))
        return false;
    for (int i = 0; i < format->required; i++)
        if (cell_of[i] < 0)
            return FAIL_HERE(lines, "the header has no column %s; the columns are %s",
                             format->columns[i].name, format->synopsis);
    return true;
}
