/* Has libtcc compile text into a mapping of Kiln's own. */
#ifndef KILN_RTC_COMPILERS_TCC_LOADER_H
#define KILN_RTC_COMPILERS_TCC_LOADER_H

#include "rtc/compilers/compiler.h"

/* Call it on the stage. No page is ever both writable and executable. */
kiln_status tcc_loader_load(const struct compile_request *request, struct image **out);

#endif
