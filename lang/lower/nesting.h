/* What needs the whole block cannot stand where work has been left to some of its threads. It would
 * give a wrong result with no other sign, so a failure is put in front of it:
 *
 *     KILN_FOR(y, ny)                KILN_FOR(y, ny)
 *         KILN_FOR(x, nx) ...            { fail("..."); KILN_FOR(x, nx) ... }
 *
 * That is no error of compilation, since a branch may keep a correct kernel away from it. */
#ifndef KILN_LANG_LOWER_NESTING_H
#define KILN_LANG_LOWER_NESTING_H

#include "lang/tree/expr.h"

/* Rewrites a parsed function whose callees have been through this, and sets its `block_need`. The
 * texts of its failures go into `statics`. Returns whether there are any. */
bool nesting_guard(struct job *job, struct program *program, struct variable *function,
                   variable_list *statics);

#endif
