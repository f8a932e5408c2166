/* Cuts a line into cells, at tabs, semicolons, commas or spaces. */
#ifndef KILN_APPS_RECO_CELLS_H
#define KILN_APPS_RECO_CELLS_H

#include "apps/reco/lines.h"

#include <csv.h>

enum { MAX_CELLS = 256 };

struct cells {
    struct csv_parser parser;
    int count; /* those past MAX_CELLS are only counted */
    const char *items[MAX_CELLS];
    size_t used;
    char storage[2 * (MAX_LINE + 1)];
};

char separator_find(const char *text);

/* Empty cells at the end do not count. Splitting at spaces takes tabs as spaces, for good. */
void cells_split(struct cells *cells, char *text, char separator);

/* Decimal notation only, with a point or a comma, and with a hyphen or a minus sign. */
bool number_parse(const char *cell, double *value);

#endif
