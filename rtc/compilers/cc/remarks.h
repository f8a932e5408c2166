/* Asks the native compiler which loops of a unit it vectorises. */
#ifndef KILN_RTC_REMARKS_H
#define KILN_RTC_REMARKS_H

#include "base/document.h"
#include "rtc/compilers/cc/native.h"

/* Compiles the unit again, and waits. Gives an array with an object for each of the user's loops
 * that the compiler spoke of, in the order of the source: file, line, text, vectorised and remark.
 */
kiln_status remarks_collect(const struct native_compiler *compiler, const struct unit *unit,
                            json_t **out);

#endif
