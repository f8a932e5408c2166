/* A checked build must know where each KILN_ONCE ends. A macro learns that only by being a loop,
 * which would take the body's `break` and `continue` for its own. So the text is marked instead. */
#ifndef KILN_RTC_JIT_ONCE_H
#define KILN_RTC_JIT_ONCE_H

#include "rtc/jit/source.h"

/* Like source_write(), with the macros of <kiln/detail/check_dialect.h> in place of KILN_ONCE. One
 * whose end is not plain to see stays as it is, and so asks for the thread's number. */
void once_write_marked(const struct source *source, struct text *out);

#endif
