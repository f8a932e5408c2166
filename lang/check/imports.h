/* Calls of the C library, which has no hooks: what it would touch is tested first. */
#ifndef KILN_LANG_CHECK_IMPORTS_H
#define KILN_LANG_CHECK_IMPORTS_H

#include "lang/check/values.h"

/* The result has no `expr` if it is void. */
struct value check_import(struct checking *c, struct expr *call);

#endif
