#include "apps/reco/table.h"

#include "apps/reco/prose.h"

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
    csv_init(&table->cells.parser, 0);
    return table;
}

void table_destroy(struct table *table)
{
    if (table)
        csv_free(&table->cells.parser);
    free(table);
}

bool table_open(struct table *table, const char *path)
{
    table->width = 0;
    table->header_separator = 0;
    table->has_rows = false;
    table->title_line = table->point_line = table->comma_line = table->reordering_line = 0;
    for (int i = 0; i < MAX_COLUMNS; i++)
        table->cell_of[i] = i;
    table->last_title.cell_count = 0;
    return lines_open(&table->lines, path);
}

void table_close(struct table *table)
{
    lines_close(&table->lines);
}

/* ---- Numbers ---- */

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

/* ---- Rows ---- */

/* A row with a slip in it is still a row, and gets its message. */
static bool line_is_row(const struct table *table)
{
    int numbers = 0;
    double value = 0;
    for (int i = 0; i < table->cells.count && i < MAX_CELLS; i++)
        numbers += number_parse(table->cells.items[i], &value);
    return 2 * numbers > table->cells.count || isdigit((unsigned char)*table->cells.items[0]);
}

static bool width_fits(const struct table *table)
{
    const int count = table->cells.count;
    if (table->width > 0)
        return count == table->width;
    return count == table->format->count || count == table->format->required;
}

static bool row_read(struct table *table, char *text, char separator, double *values)
{
    const struct table_format *format = table->format;
    /* Tabs may line columns up, and then a run of them is one separator. */
    if (separator == '\t' && !width_fits(table) &&
        (table->width == 0 || table->cells.count > table->width || format->is_frame))
        cells_split(&table->cells, text, ' ');
    if (table->width == 0 && width_fits(table)) {
        table->width = table->cells.count;
        for (int i = 0; i < format->count; i++)
            table->cell_of[i] = i < table->width ? i : -1;
    }
    if (table->width == 0)
        return FAIL_HERE(&table->lines, "expected %s, but found %d cells in `%.60s`",
                         format->synopsis, table->cells.count, text);
    if (table->cells.count > table->width || (separator == ' ' && !width_fits(table)))
        return FAIL_HERE(&table->lines, "expected %d cells, but found %d in `%.60s`", table->width,
                         table->cells.count, text);
    table->has_rows = true;
    for (int i = 0; i < format->count; i++) {
        const int cell = table->cell_of[i];
        values[i] = NAN;
        if (cell >= 0 &&
            !cell_read(table, &format->columns[i],
                       cell < table->cells.count ? table->cells.items[cell] : "", &values[i]))
            return false;
    }
    return true;
}

/* ---- Text ---- */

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
        cells_split(&table->cells, text, separator);
        if (table->cells.count == table->width)
            return separator;
    }
    separator = separator_find(text);
    cells_split(&table->cells, text, separator);
    return separator;
}

static void title_note(struct table *table, char separator)
{
    if (table->title_line == 0)
        table->title_line = table->lines.number;
    table->last_title.line = table->lines.number;
    table->last_title.cell_count = table->cells.count;
    table->last_title.separator = separator;
}

static bool refuse_order(const struct table *table, int64_t line)
{
    return FAIL_AT(table->lines.name, line,
                   "this line seems to give the columns in another order than they are read: name "
                   "them in one header above the rows, or take it out");
}

/* For the first row of a file without a header. Text in that row's shape may give the columns
 * another order, or be a row itself. */
static bool titles_check(const struct table *table, char separator)
{
    if (table->last_title.cell_count == table->cells.count &&
        table->last_title.separator == separator)
        return FAIL_AT(table->lines.name, table->last_title.line,
                       "this is neither a row of numbers nor a known header: name the columns %s "
                       "or, if they are in that order, start the line with #",
                       table->format->synopsis);
    return table->reordering_line == 0 || refuse_order(table, table->reordering_line);
}

/* One known word could be a title's, and a comment or a label could start a sentence. */
static bool cells_are_header(const struct table *table, bool may_be_sentence)
{
    int known = 0, numbers = 0;
    for (int i = 0; i < table->cells.count && i < MAX_CELLS; i++) {
        known += column_find(table->format, table->cells.items[i]) >= 0;
        numbers += isdigit((unsigned char)*table->cells.items[i]) != 0;
    }
    return known >= 2 && table->cells.count <= MAX_CELLS &&
           (!may_be_sentence || (numbers == 0 && width_fits(table)));
}

/* Returns where a header starts, past any label such as "Columns:"; null if the text is none. Its
 * cells are then split. */
static char *header_find(struct table *table, char *text, bool is_comment, char *separator)
{
    char *rest = text + strcspn(text, ":=,;\t\"");
    if (*rest == ':' || *rest == '=') {
        *separator = cells_find(table, ++rest);
        const bool is_announced = list_has(" columns fields ", text, strcspn(text, " :=")) &&
                                  table->cells.count >= 2 && table->cells.count <= MAX_CELLS &&
                                  !line_is_row(table);
        if (is_announced || cells_are_header(table, true))
            return rest;
    }
    *separator = cells_find(table, text);
    return cells_are_header(table, is_comment) ? text : NULL;
}

/* A label, and a last cell in brackets, are remarks on the whole header. */
static bool header_check_remarks(struct table *table, char *text, char *header)
{
    const char *last = table->cells.items[table->cells.count - 1];
    if (header > text)
        header[-1] = '\0';
    return (header == text || prose_check_units(table->format, &table->lines, text)) &&
           (!strchr("([", *last) || prose_check_units(table->format, &table->lines, last));
}

/* Beside a header, only a list of all the columns can be meant as their order. */
static bool prose_read(struct table *table, const char *text)
{
    const struct table_format *format = table->format;
    if (!prose_check_units(format, &table->lines, text))
        return false;
    if (!prose_reorders(format, text, table->cell_of,
                        table->header_separator ? format->required : 2))
        return true;
    if (table->width > 0)
        return refuse_order(table, table->lines.number);
    if (table->reordering_line == 0)
        table->reordering_line = table->lines.number;
    return true;
}

/* A line that is no row: a header, a title or a comment. */
static bool text_read(struct table *table, char *text, bool is_comment)
{
    const struct lines *lines = &table->lines;
    if (table->has_rows && table->format->is_frame && !*text)
        return FAIL_HERE(lines, "a lone # starts another frame: give each frame a file");
    if (table->has_rows && table->format->is_frame &&
        (strcasestr(text, "frame") || strcasestr(text, "event")))
        return FAIL_HERE(lines,
                         "this comment seems to start another frame: give each frame a file");
    if (table->width > 0)
        return prose_read(table, text);
    char separator = 0;
    char *header = header_find(table, text, is_comment, &separator);
    if (!header)
        return prose_read(table, text);
    table->header_separator = separator;
    table->width = table->cells.count;
    return header_read(table->format, lines, &table->cells, is_comment, table->cell_of) &&
           header_check_remarks(table, text, header);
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
        char *text = lines->text;
        if (line_is_comment(text)) {
            if (!text_read(table, text + strspn(text, " \t#"), true))
                return READ_FAILED;
            continue;
        }
        const char separator = cells_find(table, text);
        if (table->cells.count == 0)
            continue;
        if (table->cells.count > MAX_CELLS)
            return FAIL_HERE(lines, "expected %s, but found %d cells", table->format->synopsis,
                             table->cells.count);
        if (table->width > 0 || line_is_row(table))
            return (table->width > 0 || titles_check(table, separator)) &&
                           row_read(table, text, separator, values)
                       ? READ_ONE
                       : READ_FAILED;
        title_note(table, separator);
        if (!text_read(table, text, false))
            return READ_FAILED;
    }
}
