/* Locals of the dialect that may have been meant for the whole block: those that are set in
 * KILN_ONCE or a loop among threads, and read elsewhere before anything has pooled the threads'
 * values. Statements are followed in the order of the text. The device then sees which threads set
 * and use each, and so whether that was a mistake. */
#ifndef KILN_LANG_CHECK_SUSPECTS_H
#define KILN_LANG_CHECK_SUSPECTS_H

#include "lang/check/checking.h"

struct suspects *suspects_create(struct checking *c);

/* Before each statement is rewritten, and after the last. */
void suspects_begin(struct checking *c, const struct stmt *stmt);
void suspects_finish(struct checking *c);

/* For each access, and each address that is taken. `address` is null for a local that has none. */
void suspects_note(struct checking *c, struct expr *object, struct expr *address, bool writes);
void suspects_note_address(struct checking *c, struct expr *object, struct expr *address);

#endif
