/* The columns that a kind of table has, and the names and units that files give them. */
#ifndef KILN_APPS_RECO_COLUMNS_H
#define KILN_APPS_RECO_COLUMNS_H

#include "apps/reco/cells.h"

enum { MAX_COLUMNS = 8 };

/* In `aliases` and `units`, each word is in lower case and stands between spaces. */
struct column {
    const char *name, *aliases;
    const char *units; /* the spellings of its one unit; null if any will do */
    double least, most;
    bool is_whole;
};

/* A header finds the columns by name. Without one they come in this order: all, or the `required`.
 */
struct table_format {
    const struct column *columns;
    int count, required;
    const char *synopsis;
    const char *lengths; /* the unit of its positions */
    bool is_frame;       /* then any sign of several frames in the file is refused */
};

/* Whether the first `length` bytes of `word`, in any case, are in a list such as `aliases`. */
bool list_has(const char *list, const char *word, size_t length);

/* "Var Y" and "var-y [mm2]" are both var_y. Returns -1 for an unknown name. */
int column_find(const struct table_format *format, const char *cell);

/* Sets the cell of each column from a header, or -1 where an optional one is absent. */
bool header_read(const struct table_format *format, const struct lines *lines,
                 const struct cells *cells, bool is_comment, int cell_of[MAX_COLUMNS]);

#endif
