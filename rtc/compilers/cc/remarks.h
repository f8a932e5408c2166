/* Asks the native compiler which loops it vectorises. */
#ifndef KILN_RTC_COMPILERS_CC_REMARKS_H
#define KILN_RTC_COMPILERS_CC_REMARKS_H

#include "base/document.h"
#include "rtc/compilers/cc/cc.h"

/* Compiles, and waits. Gives an object that has a member "FILE:LINE" for each loop that the
 * compiler spoke of, which holds `vectorised` and `remark`. */
kiln_status remarks_collect(const struct cc *cc, struct compile_request request, json_t **out);

#endif
