/* Has libtcc compile preprocessed text into a mapping of Kiln's own. */
#ifndef KILN_RTC_COMPILERS_TCC_LOADER_H
#define KILN_RTC_COMPILERS_TCC_LOADER_H

#include "rtc/compilers/image.h"
#include "rtc/compilers/tcc/library.h"

/* Call it on the stage. No page is ever both writable and executable. If `probe` is not null, it is
 * set to the function of that name, or to null. */
kiln_status tcc_loader_load(const char *text, const struct tcc_imports *imports,
                            int (**probe)(void), struct image **out);

#endif
