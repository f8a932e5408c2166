/* What a caller makes a program from. A tuned program is read more than once, with other defines.
 */
#ifndef KILN_DEVICE_RECIPE_H
#define KILN_DEVICE_RECIPE_H

#include "rtc/jit/routine.h"

struct recipe {
    const char *name, *text;       /* without a text, `name` is a path */
    const kiln_embedded *embedded; /* in place of those two, or null */
    const char *const *options;
};

/* The caller frees `source`, also on failure. */
kiln_status recipe_read(struct recipe recipe, struct source *source, struct embedded_build *build);

#endif
