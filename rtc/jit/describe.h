/* What went into a build, for people and for `kiln cache`: see docs/internals/cache-format.md. */
#ifndef KILN_RTC_JIT_DESCRIBE_H
#define KILN_RTC_JIT_DESCRIBE_H

#include "base/document.h"
#include "cache/live.h"
#include "rtc/jit/unit.h"

/* An object with the kernel, file, values, defines, math, cflags and files; null if memory ran out.
 */
json_t *describe_unit(const struct unit *unit);

void describe_label(const struct unit *unit, struct live_label *label);

#endif
