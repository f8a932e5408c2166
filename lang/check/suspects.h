/* Locals of the dialect that may have been meant for the whole block. After KILN_ONCE or a loop
 * among threads, each thread gives a *tag* to the locals that it may set. As the thread runs, the
 * tag follows the value through locals, arguments and results, until that is pooled with others'.
 * The device is told who sets such a local and what becomes of it, and judges by that. */
#ifndef KILN_LANG_CHECK_SUSPECTS_H
#define KILN_LANG_CHECK_SUSPECTS_H

#include "lang/check/checking.h"

struct suspects *suspects_create(struct checking *c);

/* At a function's start, once it has its port; and at its end. */
void suspects_open(struct checking *c);
void suspects_close(struct checking *c);

/* Before each statement or a loop's test is rewritten, and after each statement. */
void suspects_begin(struct checking *c, const struct stmt *stmt);
void suspects_end(struct checking *c, const struct stmt *stmt);

/* For each access, and each address that is taken. `address` is null for a local that has none. */
void suspects_note(struct checking *c, struct expr *object, struct expr *address, bool writes);
void suspects_note_address(struct checking *c, struct expr *object, struct expr *address);

#endif
