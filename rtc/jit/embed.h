/* Ahead-of-time builds: writing the C file for one, and judging one that is linked in. */
#ifndef KILN_RTC_JIT_EMBED_H
#define KILN_RTC_JIT_EMBED_H

#include "rtc/jit/routine.h"

/* Writes the C file that defines `const kiln_embedded symbol`. */
kiln_status embed_write(const struct source *source, const kiln_declarations *declarations,
                        const char *symbol, struct text *out);

/* Fills an empty `source` from `embedded` and the `given` options, and says whether its build
 * serves that source. The caller frees `source`, also on failure. */
kiln_status embed_open(const kiln_embedded *embedded, const char *const *given,
                       struct source *source, struct embedded_build *build);

#endif
