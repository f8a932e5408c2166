/* What a function reads memory for, as far as its text shows. The flags of lang/check/abi.h that
 * say so tell a flag, and a look before an atomic, from the reading of data. */
#ifndef KILN_LANG_CHECK_PURPOSES_H
#define KILN_LANG_CHECK_PURPOSES_H

#include "lang/check/checking.h"

/* For l->function, before it is rewritten. */
void purposes_find(struct checking *c);

/* The line of a read in the present statement, with those flags. */
struct expr *line_of_read(struct checking *c, const struct expr *object);

#endif
