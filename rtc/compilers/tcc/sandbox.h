/* Runs libtcc where it can neither open a file, print, exit nor leak.
 * The build links libtcc to the hooks of sandbox.c: see local.am. Call it on the stage only. */
#ifndef KILN_RTC_COMPILERS_TCC_SANDBOX_H
#define KILN_RTC_COMPILERS_TCC_SANDBOX_H

#include "base/common.h"

#include <kiln.h>

#pragma GCC visibility push(hidden)
#include <libtcc.h>
#pragma GCC visibility pop

struct tcc_job {
    /* Calls libtcc. At the first error it is left by longjmp, so it must hold no resource. */
    void (*run)(TCCState *state, void *context);
    void *context;

    /* Null, or the memory for a block that libtcc is about to allocate, and will never free. */
    void *(*place_block)(void *context, size_t bytes);

    /* libtcc wants these bytes to be executable. They stay as they are. */
    void (*take_code)(void *context, char *start, size_t bytes);
};

/* Each job meets a libtcc that has never run. Nothing that libtcc allocates outlives it. */
kiln_status tcc_sandbox_run(const struct tcc_job *job);

/* Ends the running job with the error that has been described: tcc_sandbox_leave(FAIL(...)). */
_Noreturn void tcc_sandbox_leave(kiln_status status);

#endif
