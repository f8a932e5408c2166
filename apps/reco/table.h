/* A table of numbers as people save it: with tabs, semicolons, commas or spaces between the cells,
 * and perhaps with titles, a header, comments, blank lines and decimal commas. */
#ifndef KILN_RECO_TABLE_H
#define KILN_RECO_TABLE_H

#include "apps/reco/lines.h"

#include <csv.h>

enum { MAX_COLUMNS = 8, MAX_CELLS = 256 };

struct column {
    const char *name, *aliases; /* lower case; each alias stands between spaces */
    double least, most;
    bool is_whole;
};

/* A header finds the columns by name. Without one they come in this order: all, or the `required`.
 */
struct table_format {
    const struct column *columns;
    int count, required;
    const char *synopsis;
    bool is_frame; /* then any sign of several frames in the file is refused */
};

struct table {
    struct lines lines;
    const struct table_format *format;
    int cell_of[MAX_COLUMNS]; /* -1 for an optional column that the file lacks */
    int width;                /* cells in a row; 0 until a header or a row has said */
    char header_separator;    /* 0 without a header */
    bool has_rows;
    int64_t title_line, point_line, comma_line; /* the first with each; 0 for none */
    struct {
        int64_t line;
        int cell_count;
        char separator;
    } last_title;

    struct csv_parser parser;
    int cell_count;
    const char *cells[MAX_CELLS];
    size_t used;
    char storage[2 * (MAX_LINE + 1)];
};

/* One table reads any number of files in turn. */
struct table *table_create(const struct table_format *format);
void table_destroy(struct table *table);

bool table_open(struct table *table, const char *path);
void table_close(struct table *table);

/* Reads a row into the format's order, checked against its ranges. An absent column is NaN. */
enum reading table_next(struct table *table, double *values);

#endif
