/* Nearly every access is to one aligned number, where its site has been before, and plainly meets
 * no other. Those are dealt with here, in a fifth of the time. Anything else is left, untouched, to
 * watch_touch(), so nothing is ever reported from here. */
#ifndef KILN_CHECK_SHORTCUT_H
#define KILN_CHECK_SHORTCUT_H

#include "src/check/run.h"

touch_hook shortcut_touch;

#endif
