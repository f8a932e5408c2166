/* Titles and comments are not obeyed, so they must not say otherwise than the table is read. */
#ifndef KILN_APPS_RECO_PROSE_H
#define KILN_APPS_RECO_PROSE_H

#include "apps/reco/columns.h"

/* Refuses a text, from the present line, that gives lengths in another unit than the format's. */
bool prose_check_units(const struct table_format *format, const struct lines *lines,
                       const char *text);

/* Whether a text names `least` columns or more in another order than `cell_of`, or numbers one as
 * in "column 2: x". */
bool prose_reorders(const struct table_format *format, const char *text, const int *cell_of,
                    int least);

#endif
