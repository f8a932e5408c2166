/* The hooks that check all that a kernel does. */
#ifndef KILN_CHECK_WATCH_H
#define KILN_CHECK_WATCH_H

#include "src/check/run.h"

/* Sets them for a launch. `touch` takes each access first: watch_touch(), or a quicker form. */
void watch_install(struct run *run, touch_hook *touch);

touch_hook watch_touch;

#endif
