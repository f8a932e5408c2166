/* Gives a CPU's block a GPU's threads. A kernel's body becomes code that runs once for the block,
 * with loops over the threads in it: see cutting.h. Nothing of the dialect's threads is left. */
#ifndef KILN_LANG_THREADS_THREADS_H
#define KILN_LANG_THREADS_THREADS_H

#include "lang/lower/lowering.h"

/* Rewrites the normalised functions. Their loops over threads are STMT_LANES, and the kernels are
 * in the form of unfold.h. */
void threads_apply(struct lowering *l);

/* In place of that: whether some threads of a kernel may return while others have a barrier, a
 * collective or a warp call still to come. */
bool threads_may_leave(struct lowering *l, struct variable *kernel);

/* Makes that plain C again, but for the loops that lang/lanes has taken. */
void threads_finish(struct lowering *l);

#endif
