/* Where libtcc runs: one call at a time, whatever the state of the calling thread. */
#ifndef KILN_RTC_COMPILERS_TCC_STAGE_H
#define KILN_RTC_COMPILERS_TCC_STAGE_H

#include <kiln.h>

/* Calls `run` on this thread, but alone, on a stack that is deep enough for any text of the front
 * end's, in the C locale, in the default floating-point mode, and with no asynchronous signal. */
kiln_status tcc_stage_run(kiln_status (*run)(void *context), void *context);

#endif
