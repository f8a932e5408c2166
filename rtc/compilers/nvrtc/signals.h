/* Keeps NVRTC away from the application's signals.
 *
 * For each compile it sets handlers of its own for SIGINT, SIGTERM and SIGXFSZ with signal(), and
 * then puts the old ones back without their flags and masks. Restoring them afterwards would still
 * give NVRTC the signals that come meanwhile. So its calls of signal() are redirected. */
#ifndef KILN_RTC_COMPILERS_NVRTC_SIGNALS_H
#define KILN_RTC_COMPILERS_NVRTC_SIGNALS_H

#include <kiln.h>
#include <link.h>

/* Redirects the library's calls, for good. */
kiln_status nvrtc_signals_intercept(const struct link_map *library);

/* Whether those calls do nothing on this thread. Other users of NVRTC see no change. */
void nvrtc_signals_withhold(bool withheld);

#endif
