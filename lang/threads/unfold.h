/* Makes one piece of a kernel's body, with its helpers inlined and the fewest kinds of statement.
 *
 * What is left is STMT_EXPR, STMT_IF, STMT_LOOP, STMT_SHARE among threads, STMT_DECLARE, and:
 *
 * - STMT_BLOCK, which may have a `label` at its end.
 * - STMT_GOTO to the label of a block round it. It stands for break, continue, return and switch
 * too.
 * - BUILTIN_MEET, for barriers and collectives: see meetings.h. BUILTIN_EXCHANGE stays.
 * - STMT_LABEL, only where the source jumps backwards or into a statement.
 *
 * Every variable belongs to the whole function, and a STMT_DECLARE only says where its life starts.
 * Parameters are never assigned. A variable whose one value is a constant or an address is gone:
 *
 *     static void twice(float *p, int n) { if (n == 0) return; *p *= n; }
 *     twice(&x, 2);                  becomes          x = x * 2.0f;
 */
#ifndef KILN_LANG_THREADS_UNFOLD_H
#define KILN_LANG_THREADS_UNFOLD_H

#include "lang/threads/build.h"

/* The new body of l->function, as a block. A failure goes to `stop`, which it does not hold. */
struct stmt *unfold_kernel(struct lowering *l, struct label *stop);

/* Turns each STMT_LABEL that it can into the end of a block, and drops those that are unused. */
void nest_labels(struct job *job, struct stmt *root);

#endif
