/* The pass for check=on, in place of lang/threads. It leaves each function what one thread runs,
 * with a hook on each access, barrier and warp call: see abi.h. */
#ifndef KILN_LANG_CHECK_CHECK_H
#define KILN_LANG_CHECK_CHECK_H

#include "lang/lower/lowering.h"

/* The functions must be in the flat form, and are so again afterwards. */
void check_apply(struct lowering *l, const struct kernel *kernel, bool has_other_pointers);

#endif
