/* What becomes of a kernel's lines in a native build, for `kiln build --report`. */
#ifndef KILN_RTC_JIT_REPORT_H
#define KILN_RTC_JIT_REPORT_H

#include "base/document.h"
#include "rtc/jit/unit.h"

/* An object with `loops`, `notes` and perhaps `as_written`, as `kiln build --help` gives them. */
kiln_status report_lanes(const struct unit *unit, json_t **out);

#endif
