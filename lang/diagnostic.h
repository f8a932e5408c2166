/* Errors, in the form that clang gives them, and code that is foreign.
 *
 * Code is *foreign* if it may well be right, but only the native compiler or NVRTC can read it:
 * intrinsics, asm, or another system header. Meeting it ends the job. The source is then read again
 * for its *outline*, which is the kernels' and parameters' declarations without any function's
 * body, and goes to that compiler as it was written. */
#ifndef KILN_LANG_DIAGNOSTIC_H
#define KILN_LANG_DIAGNOSTIC_H

#include "lang/job.h"

#include <stdarg.h>

/* Adds an error, unless there is one at that place already. The job goes on, up to 20 of them. */
__attribute__((format(printf, 3, 4))) void report_error(struct job *job, struct place place,
                                                        const char *format, ...);
__attribute__((format(printf, 3, 0))) void report_error_v(struct job *job, struct place place,
                                                          const char *format, va_list arguments);

/* Ends the job with its errors, if it has any. */
void stop_at_errors(struct job *job);

/* Ends the job at once with KILN_ERR_INVALID: the source is past a limit. */
__attribute__((format(printf, 3, 4))) _Noreturn void
refuse_limit(struct job *job, struct place place, const char *format, ...);

/* The text names the construct, such as "inline assembly". It returns only in an outline. */
__attribute__((format(printf, 3, 4))) void report_foreign(struct job *job, struct place place,
                                                          const char *format, ...);

#endif
