/* Which of a kernel's loops its native build vectorises. */
#ifndef KILN_RTC_JIT_LOOPS_H
#define KILN_RTC_JIT_LOOPS_H

#include "base/document.h"
#include "rtc/compilers/cc/cc.h"
#include "rtc/jit/unit.h"

/* Compiles the unit again, and waits. Gives an array with an object for each of the user's loops
 * that the compiler spoke of, in the order of the source: file, line, text, vectorised and remark.
 *foreign is why the source goes to the compiler as it was written, or null. */
kiln_status loops_list(const struct cc *cc, const struct unit *unit, json_t **out,
                       json_t **foreign);

#endif
