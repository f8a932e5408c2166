/* Keeps source that libtcc could get wrong, or crash on, away from it. */
#ifndef KILN_RTC_GUARD_GUARD_H
#define KILN_RTC_GUARD_GUARD_H

#include <kiln.h>

/* Compiles `source`, which needs no preprocessing and no library but memset and memmove, with the
 * linked libtcc and no guard. Calls its `int probe(void)`, and sets *result to what that returns.
 */
typedef kiln_status guard_probe_runner(const char *source, int *result);

/* The stack that guard_check(), and libtcc on any text that it passes, can need. */
#define GUARD_STACK_BYTES ((size_t)16 << 20)

/* Examines preprocessed text, with its line markers and without the keyword `inline`. Calls are
 * serialised by the caller. A construct counts only if a probe, run once when it is first met,
 * shows its bug alive.
 *
 * KILN_ERR_COMPILE: "file:line: ..." names a construct that the `tcc` tier cannot be trusted with.
 * KILN_ERR_INVALID: "file:line: ..." names a limit that holds for every tier.
 * With KILN_OK libtcc may compile the text. If *understood is false, the guard could not parse it:
 * let libtcc name the syntax error, and if libtcc finds none, refuse with kiln_last_error(). */
kiln_status guard_check(const char *text, size_t length, guard_probe_runner *run_probe,
                        bool *understood);

#endif
