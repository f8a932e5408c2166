#include "apps/reco/table.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct table *table_create(const struct table_format *format)
{
    struct table *table = calloc(1, sizeof *table);
    if (!table) {
        say("there is no memory to read a file");
        return NULL;
    }
    table->format = format;
    csv_init(&table->parser, 0);
    return table;
}

void table_destroy(struct table *table)
{
    if (table)
        csv_free(&table->parser);
    free(table);
}

bool table_open(struct table *table, const char *path)
{
    table->width = 0;
    table->header_separator = 0;
    table->has_rows = false;
    table->title_line = table->point_line = table->comma_line = 0;
    table->last_title.cell_count = 0;
    return lines_open(&table->lines, path);
}

void table_close(struct table *table)
{
    lines_close(&table->lines);
}

/* ---- Cells ---- */

/* Cells past MAX_CELLS are only counted. */
static void cell_add(void *bytes, size_t length, void *user)
{
    struct table *table = user;
    const char *text = bytes;
    for (; length > 0 && *text == ' '; length--)
        text++;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    if (length == 0 && csv_get_delim(&table->parser) == ' ')
        return;
    if (table->cell_count++ >= MAX_CELLS)
        return;
    char *cell = table->storage + table->used;
    if (length > 0)
        memcpy(cell, text, length);
    cell[length] = '\0';
    table->used += length + 1;
    table->cells[table->cell_count - 1] = cell;
}

/* Empty cells at the end do not count. Splitting at spaces takes tabs as spaces, for good. */
static void line_split(struct table *table, char *text, char separator)
{
    if (separator == ' ')
        for (char *tab = strchr(text, '\t'); tab; tab = strchr(tab, '\t'))
            *tab = ' ';
    table->cell_count = 0;
    table->used = 0;
    csv_set_delim(&table->parser, (unsigned char)separator);
    csv_parse(&table->parser, text, strlen(text), cell_add, NULL, table);
    csv_fini(&table->parser, cell_add, NULL, table);
    while (table->cell_count > 0 && table->cell_count <= MAX_CELLS &&
           !*table->cells[table->cell_count - 1])
        table->cell_count--;
}

/* A comma may be decimal, so it separates only where nothing else does. Tabs next to a separator
 * are padding. */
static char separator_find(const char *text)
{
    bool quoted = false, tab = false, semicolon = false, comma = false;
    char before = ',';
    for (const char *at = text; *at; at++) {
        quoted ^= *at == '"';
        semicolon |= !quoted && *at == ';';
        comma |= !quoted && *at == ',';
        if (!quoted && *at == '\t' && before != ',' && !strchr(",", at[strspn(at, " \t")]))
            tab = true;
        if (*at != ' ' && *at != '\t')
            before = *at;
    }
    text += strspn(text, " ");
    const size_t digits = strspn(text, "0123456789");
    const bool spaced =
        text[digits] == ' ' && isdigit((unsigned char)text[digits + strspn(text + digits, " ")]);
    return (char)(semicolon ? ';' : tab ? '\t' : comma && !spaced ? ',' : ' ');
}

/* ---- Numbers ---- */

/* Decimal notation only, with a point or a comma, and with a hyphen or a minus sign. */
static bool number_parse(const char *cell, double *value)
{
    static const char minus[] = "\u2212";
    char text[64] = "", *end = NULL;
    for (size_t i = 0; *cell && i < sizeof text - 1; i++) {
        const bool is_minus = strncmp(cell, minus, sizeof minus - 1) == 0;
        text[i] = (char)(is_minus ? '-' : *cell);
        cell += is_minus ? sizeof minus - 1 : 1;
    }
    if (!*text || *cell || text[strspn(text, "0123456789+-.,eE")])
        return false;
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    *value = strtod(text, &end);
    return !*end;
}

/* Such as 1.000 and 12,345. */
static bool could_be_grouped(const char *cell)
{
    const size_t lead = strspn(cell, "0123456789");
    return lead >= 1 && lead <= 3 && *cell != '0' && (cell[lead] == '.' || cell[lead] == ',') &&
           strspn(cell + lead + 1, "0123456789") == 3 && !cell[lead + 4];
}

/* Where a file has both marks, one of them groups thousands. */
static bool mark_check(struct table *table, const char *cell)
{
    const char *mark = strpbrk(cell, ".,");
    if (!mark)
        return true;
    int64_t *same = *mark == '.' ? &table->point_line : &table->comma_line;
    const int64_t other = *mark == '.' ? table->comma_line : table->point_line;
    if (!*same)
        *same = table->lines.number;
    return !other || FAIL_HERE(&table->lines,
                               "`%s` has another decimal mark than line %" PRId64
                               ": use one mark, and no thousands separator",
                               cell, other);
}

static bool cell_read(struct table *table, const struct column *column, const char *cell,
                      double *value)
{
    const struct lines *lines = &table->lines;
    const char *name = column->name;
    if (!*cell)
        return FAIL_HERE(lines, "%s is missing", name);
    if (!number_parse(cell, value))
        return FAIL_HERE(lines, "%s is `%.40s`, which is not a plain number", name, cell);
    if (column->is_whole && could_be_grouped(cell))
        return FAIL_HERE(
            lines,
            "%s is `%s`, which may have decimals or a thousands separator: write it without either",
            name, cell);
    if (column->is_whole && *value != floor(*value))
        return FAIL_HERE(lines, "%s is `%s`, which is not a whole number", name, cell);
    if (*value < column->least || *value > column->most)
        return FAIL_HERE(lines, "%s is `%s`, outside %.16g to %.16g", name, cell, column->least,
                         column->most);
    return column->is_whole || mark_check(table, cell);
}

/* ---- Headers ---- */

/* "Var Y" and "var-y [mm2]" are both var_y. Returns -1 for an unknown name. */
static int column_find(const struct table_format *format, const char *cell)
{
    char word[40] = " ";
    size_t length = 1;
    for (; *cell && !strchr("([", *cell) && length < sizeof word - 2; cell++)
        word[length++] = (char)(strchr(" -", *cell) ? '_' : tolower((unsigned char)*cell));
    while (word[length - 1] == '_')
        length--;
    memcpy(word + length, " ", 2);
    for (int i = 0; i < format->count; i++)
        if (strstr(format->columns[i].aliases, word))
            return i;
    return -1;
}

/* One known word could be a title's. */
static bool line_is_header(const struct table *table)
{
    int known = 0;
    for (int i = 0; i < table->cell_count; i++)
        known += column_find(table->format, table->cells[i]) >= 0;
    return known >= 2;
}

/* A row with a slip in it is still a row, and gets its message. */
static bool line_is_row(const struct table *table)
{
    int numbers = 0;
    double value = 0;
    for (int i = 0; i < table->cell_count; i++)
        numbers += number_parse(table->cells[i], &value);
    return 2 * numbers > table->cell_count || isdigit((unsigned char)*table->cells[0]);
}

static bool could_be_count(const char *name)
{
    static const char *const others[] = {"id", "index", "n", "t", "toa", "time", "timestamp"};
    const size_t length = strcspn(name, " _([");
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (length == strlen(others[i]) && strncasecmp(name, others[i], length) == 0)
            return false;
    return true;
}

/* Of the other named columns, one that numbers frames is refused. A count, the format's last
 * column, has many names, so a single one may stand for it. */
static bool others_read(struct table *table)
{
    static const char *const numbering[] = {"frame", "event", "image", "plane", "layer"};
    const struct table_format *format = table->format;
    int others = 0, other = -1;
    for (int cell = 0; cell < table->cell_count; cell++) {
        if (!*table->cells[cell] || column_find(format, table->cells[cell]) >= 0)
            continue;
        others++;
        other = cell;
        for (size_t i = 0; i < COUNT_OF(numbering); i++)
            if (strcasestr(table->cells[cell], numbering[i]))
                return FAIL_HERE(
                    &table->lines,
                    "the column `%.40s` may tell frames apart: give each frame a file, without it",
                    table->cells[cell]);
    }
    int *count = &table->cell_of[format->count - 1];
    if (others == 1 && *count < 0 && could_be_count(table->cells[other]))
        *count = other;
    return true;
}

/* Whole numbers have no unit to get wrong. */
static bool unit_check(const struct table *table, const struct column *column, const char *cell)
{
    const char *unit = strpbrk(cell, "([");
    if (column->is_whole || !unit || strncasecmp(unit + strspn(unit, "([ "), "mm", 2) == 0)
        return true;
    return FAIL_HERE(&table->lines, "the column `%.40s` is not in mm, and units are not converted",
                     cell);
}

static bool header_read(struct table *table)
{
    const struct table_format *format = table->format;
    table->width = table->cell_count;
    memset(table->cell_of, -1, sizeof table->cell_of);
    for (int cell = 0; cell < table->cell_count; cell++) {
        const int i = column_find(format, table->cells[cell]);
        if (i >= 0 && table->cell_of[i] >= 0)
            return FAIL_HERE(&table->lines, "two columns give %s", format->columns[i].name);
        if (i >= 0 && !unit_check(table, &format->columns[i], table->cells[cell]))
            return false;
        if (i >= 0)
            table->cell_of[i] = cell;
    }
    if (format->is_frame && !others_read(table))
        return false;
    for (int i = 0; i < format->required; i++)
        if (table->cell_of[i] < 0)
            return FAIL_HERE(&table->lines, "the header has no column %s; the columns are %s",
                             format->columns[i].name, format->synopsis);
    return true;
}

/* ---- Rows ---- */

static bool width_fits(const struct table *table)
{
    const int count = table->cell_count;
    if (table->width > 0)
        return count == table->width;
    return count == table->format->count || count == table->format->required;
}

static bool row_read(struct table *table, char *text, char separator, double *values)
{
    const struct table_format *format = table->format;
    /* Tabs may line columns up, and then a run of them is one separator. */
    if (separator == '\t' && !width_fits(table) &&
        (table->width == 0 || table->cell_count > table->width || format->is_frame))
        line_split(table, text, ' ');
    if (table->width == 0 && width_fits(table)) {
        table->width = table->cell_count;
        for (int i = 0; i < format->count; i++)
            table->cell_of[i] = i < table->width ? i : -1;
    }
    if (table->width == 0)
        return FAIL_HERE(&table->lines, "expected %s, but found %d cells in `%.60s`",
                         format->synopsis, table->cell_count, text);
    if (table->cell_count > table->width || (separator == ' ' && !width_fits(table)))
        return FAIL_HERE(&table->lines, "expected %d cells, but found %d in `%.60s`", table->width,
                         table->cell_count, text);
    table->has_rows = true;
    for (int i = 0; i < format->count; i++) {
        const int cell = table->cell_of[i];
        values[i] = NAN;
        if (cell >= 0 && !cell_read(table, &format->columns[i],
                                    cell < table->cell_count ? table->cells[cell] : "", &values[i]))
            return false;
    }
    return true;
}

/* Not a spreadsheet's failed cell, such as #N/A, #DIV/0! or, for too narrow a column, ###. */
static bool line_is_comment(const char *text)
{
    text += strspn(text, " \t");
    if (*text != '#')
        return false;
    const size_t marks = strspn(text, "#");
    if (marks > 1 && text[marks] && strchr("\t,;", text[marks]))
        return false;
    const size_t word = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    const char after = text[1 + word];
    return strncmp(text, "#N/A", 4) != 0 && (word == 0 || (after != '!' && after != '?'));
}

/* Returns the separator. The header's comes first, since a remark may hold any other unquoted. */
static char cells_find(struct table *table, char *text)
{
    char separator = table->header_separator;
    if (separator && separator != ' ') {
        line_split(table, text, separator);
        if (table->cell_count == table->width)
            return separator;
    }
    separator = separator_find(text);
    line_split(table, text, separator);
    return separator;
}

static void title_note(struct table *table, char separator)
{
    if (table->title_line == 0)
        table->title_line = table->lines.number;
    table->last_title.line = table->lines.number;
    table->last_title.cell_count = table->cell_count;
    table->last_title.separator = separator;
}

/* Text in the shape of the first row may give the columns another order, or be a row itself. */
static bool title_check(const struct table *table, char separator)
{
    if (table->width > 0 || table->last_title.cell_count != table->cell_count ||
        table->last_title.separator != separator)
        return true;
    return FAIL_AT(table->lines.name, table->last_title.line,
                   "this is neither a row of numbers nor a known header: name the columns %s or, "
                   "if they are in that order, start the line with #",
                   table->format->synopsis);
}

static enum reading table_end(const struct table *table)
{
    if (table->width > 0 || table->title_line == 0)
        return READ_END;
    (void)FAIL_AT(table->lines.name, table->title_line, "expected %s, but the file holds only text",
                  table->format->synopsis);
    return READ_FAILED;
}

enum reading table_next(struct table *table, double *values)
{
    struct lines *lines = &table->lines;
    for (;;) {
        const enum reading reading = lines_next(lines);
        if (reading != READ_ONE)
            return reading == READ_END ? table_end(table) : reading;
        const bool is_comment = line_is_comment(lines->text);
        char *text = lines->text + (is_comment ? strspn(lines->text, " \t#") : 0);
        if (is_comment && !*text && table->has_rows && table->format->is_frame)
            return FAIL_HERE(lines, "a lone # starts another frame: give each frame a file");
        if (is_comment && table->has_rows && table->format->is_frame &&
            (strcasestr(text, "frame") || strcasestr(text, "event")))
            return FAIL_HERE(lines,
                             "this comment seems to start another frame: give each frame a file");
        const char separator = cells_find(table, text);
        if (table->cell_count == 0 || (is_comment && table->width > 0))
            continue;
        if (table->cell_count > MAX_CELLS)
            return FAIL_HERE(lines, "expected %s, but found %d cells", table->format->synopsis,
                             table->cell_count);
        if (table->width > 0 || (!is_comment && line_is_row(table)))
            return title_check(table, separator) && row_read(table, text, separator, values)
                       ? READ_ONE
                       : READ_FAILED;
        if (line_is_header(table) && (!is_comment || width_fits(table))) {
            table->header_separator = separator;
            if (!header_read(table))
                return READ_FAILED;
        } else if (!is_comment) {
            title_note(table, separator);
        }
    }
}
