/* A compiler counts as working once it has built a kernel, which also tells its version. */
#ifndef KILN_TOOLS_KILN_PROBE_H
#define KILN_TOOLS_KILN_PROBE_H

#include "base/document.h"

#include <kiln.h>

/* Options for a device that only probes: asking must not fill a cache, or overwrite a trace. */
#define PROBE_OPTIONS "cache_dir=off", "cache_miss=build", "log=off", "trace=off", "symbols=off"

/* Builds under the option `mode`. Gives `works`, and then `compile_seconds` and, of the native
 * compiler, `version`; or else `reason`. */
json_t *probe_compiler(kiln_device *device, const char *mode);

#endif
