/* A table of numbers as people save it: with tabs, semicolons, commas or spaces between the cells,
 * and perhaps with titles, a header, comments, blank lines and decimal commas. */
#ifndef KILN_APPS_RECO_TABLE_H
#define KILN_APPS_RECO_TABLE_H

#include "apps/reco/columns.h"

struct table {
    struct lines lines;
    const struct table_format *format;
    int cell_of[MAX_COLUMNS]; /* -1 for an optional column that the file lacks */
    int width;                /* cells in a row; 0 until a header or a row has said */
    char header_separator;    /* 0 without a header */
    bool has_rows;
    /* The first line with each; 0 for none. The last is a text that speaks of another order. */
    int64_t title_line, point_line, comma_line, reordering_line;
    struct {
        int64_t line;
        int cell_count;
        char separator;
    } last_title;
    struct cells cells;
};

/* One table reads any number of files in turn. */
struct table *table_create(const struct table_format *format);
void table_destroy(struct table *table);

bool table_open(struct table *table, const char *path);
void table_close(struct table *table);

/* Reads a row into the format's order, checked against its ranges. An absent column is NaN. */
enum reading table_next(struct table *table, double *values);

#endif
