/* Rewriting calls and builtins that have effects.
 *
 * A function takes more parameters after its own: the port, the line and the level of the call,
 * where to put a struct that it returns, and then the object of each pointer and struct, and
 * perhaps each doubt. A struct goes by its address, and the callee makes the copy. */
#ifndef KILN_LANG_CHECK_CALLS_H
#define KILN_LANG_CHECK_CALLS_H

#include "lang/check/values.h"

/* Whether doubts go into and out of a function, as they must for a shuffle. */
bool passes_doubts(const struct variable *function);

/* `target` takes the result, and may be null. */
void check_action(struct checking *c, struct expr *action, struct expr *target);

#endif
