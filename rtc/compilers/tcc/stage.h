/* Where libtcc runs: one call at a time, whatever the state of the calling thread. */
#ifndef KILN_RTC_COMPILERS_TCC_STAGE_H
#define KILN_RTC_COMPILERS_TCC_STAGE_H

#include <kiln.h>

/* Calls `run` on this thread, but alone, on a stack with GUARD_STACK_BYTES to spare, in the C
 * locale, in the default floating-point mode, and with no asynchronous signal. */
kiln_status tcc_stage_run(kiln_status (*run)(void *context), void *context);

/* Whether, since the last call, libtcc has folded a constant that it may have rounded twice. */
bool tcc_stage_misrounded(void);

#endif
